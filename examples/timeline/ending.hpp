// The last step of a run: how the program ended, and where it was.
//
//   add_ending(run, recording, end, stack);
//   run.ending;  // "crashed with SIGSEGV"
#pragma once

#include "call_stack.hpp"
#include "recorder.hpp"

namespace timeline {

std::string interrupt_name(int signal);  // "Ctrl-C" or "SIGTERM".

// `end` has its times already. `stack` is that of the thread that it is about.
void add_ending(Run& run, const Recording& recording, Step end, CallStack& stack);

}  // namespace timeline
