// What is printed waits in a buffer, and fork() copies that like any other memory. Unless someone
// takes care, both processes then write it.
//
//   flush_standard_streams();
//   if (::fork() == 0) reset_inherited_buffers();
#pragma once

namespace eventloop::detail {

// Flushes std::cout, std::clog and every FILE, but for those that another thread is using.
void flush_standard_streams();

// In a new child: drops what is the parent's to write or to read.
void reset_inherited_buffers();

}  // namespace eventloop::detail
