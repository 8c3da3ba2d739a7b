// An event's life: turns each fact that the trace reports of one into a step.
//
//   step_of_event(run, lane, report, now, stack).sentence;  // "is woken by its deadline, ..."
#pragma once

#include "call_stack.hpp"

namespace timeline {

// Its sentence lacks the event's name. `now` is on the loop's clock. `stack` is brought up to date.
Step step_of_event(Run& run, std::size_t lane, const Report& report, Duration now,
                   CallStack& stack);

}  // namespace timeline
