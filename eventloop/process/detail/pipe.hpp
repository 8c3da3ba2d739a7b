// A pipe, and a few plain things to do with one.
//
//   Pipe pipe = make_pipe();
//   write_all(pipe.write_end.get(), "hello");
//   read_what_is_there(pipe.read_end);  // "hello"
#pragma once

#include <sys/types.h>

#include <string>

#include "eventloop/core/fd.hpp"

namespace eventloop::detail {

struct Pipe {
  Fd read_end;
  Fd write_end;
};

Pipe make_pipe();  // Blocking, and close-on-exec.

// What is in the pipe at this moment. Reading to its end could take for ever: a grandchild may
// have inherited the other end.
std::string read_what_is_there(const Fd& pipe);

// Writes all of `text`, waiting if need be, or as much as went before an error, left in errno.
std::size_t write_all(int descriptor, std::string_view text);

// Which file, pipe or terminal this is: its device and its number there. Zeros if it is closed.
std::pair<dev_t, ino_t> identify(int descriptor);

}  // namespace eventloop::detail
