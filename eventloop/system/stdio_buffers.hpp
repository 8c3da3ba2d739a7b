// What is printed waits in a buffer, and fork() copies that like any other memory. Unless someone
// takes care, both processes then write it.
//
//   flush_standard_streams();
//   if (::fork() == 0) reset_inherited_buffers();
#pragma once

#include <string>

namespace eventloop::detail {

// Flushes std::cout, std::clog and every FILE, but for those that another thread is using.
void flush_standard_streams();

// In a new child: drops what is the parent's to write or to read.
void reset_inherited_buffers();

// One line on stderr, for where a Writer cannot be had. A stalled reader must not hold the loop, so
// then it prints nothing, and answers false.
bool print_error_if_there_is_room(const std::string& line);

}  // namespace eventloop::detail
