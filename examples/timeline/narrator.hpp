// Turns a recording into steps, each with a sentence that says what happened.
//
//   const Run run = narrate(record(argv, folder));
#pragma once

#include "recorder.hpp"
#include "run.hpp"

namespace timeline {

Run narrate(const Recording& recording);

}  // namespace timeline
