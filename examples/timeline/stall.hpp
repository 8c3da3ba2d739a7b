// Finds the lines that have held a loop up. They lie between the last place at which the program
// was seen before its silence, and the first after it.
//
//   find_stall(*stack.top(), report, source).place;  // ", somewhere in lines 20 to 22"
#pragma once

#include "call_stack.hpp"

namespace timeline {

struct Stall {
  std::vector<Call> calls{};  // The program's own, from main() on. Empty if they are not known.
  Lines lines{};              // In the last of them.
  int line = 0;               // The one in the callback that leads there.
  std::string place{};        // ", on line 12, inside slow() on line 5"
};

// `after` is the thread's first report after the silence, and empty if there is none.
Stall find_stall(const Level& level, const Report& after, const Source& source);

}  // namespace timeline
