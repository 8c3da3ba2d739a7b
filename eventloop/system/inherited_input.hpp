// Readers of stdin often follow each other, as prompts do, and each reads far more than a line. So
// they share one buffer, and one that is cancelled takes nothing with it.
//
//   shared_buffer_of(STDIN_FILENO)->take_line();  // "one", for the first reader.
//   shared_buffer_of(STDIN_FILENO)->take_all();   // "two\nthree\n", for the next.
#pragma once

#include <memory>

#include "eventloop/support/input_buffer.hpp"

namespace eventloop::detail {

// For this thread's readers of a descriptor. When the last of them lets go, a disk file is wound
// back, which serves the next program too. A pipe or a terminal cannot be, so its bytes stay here.
std::shared_ptr<InputBuffer> shared_buffer_of(int descriptor);

}  // namespace eventloop::detail
