// A pipe, and what it takes to use one safely.
//
//   Pipe pipe = make_pipe();
//   pipe.read_end.close();
//   const NoSigpipe guard;
//   ::write(pipe.write_end.get(), "x", 1);  // Fails with EPIPE. Unguarded, it would kill us.
#pragma once

#include <string>

#include "eventloop/core/fd.hpp"
#include "eventloop/events/detail/signals.hpp"

namespace eventloop::detail {

struct Pipe {
  Fd read_end;
  Fd write_end;
};

Pipe make_pipe();  // Blocking, and close-on-exec.

// What is in the pipe at this moment. Reading to its end could take for ever: a grandchild may
// have inherited the other end.
std::string read_what_is_there(const Fd& pipe);

// Writes all of `text`, or as much as went before an error, which is left in errno.
std::size_t write_all(int descriptor, std::string_view text);

// While one of these exists, this thread's writes raise no SIGPIPE. Ignoring the signal instead
// would change it for the whole program.
struct NoSigpipe {
  ~NoSigpipe() { blocked.discard_one(); }
  SignalsBlocked blocked{SIGPIPE};
};

}  // namespace eventloop::detail
