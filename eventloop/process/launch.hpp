// Starts a child process: everything that happens on either side of fork(), up to the moment when
// the child runs its own program or function.
//
//   Launched child = launch(Command{{"ls"}});  // Throws std::system_error, naming the real cause.
//   read_chunk(child.out, Reading::Plain, "its output");
#pragma once

#include <sys/types.h>

#include "eventloop/process/program.hpp"
#include "eventloop/system/pipe.hpp"

namespace eventloop::detail {

// The child leads a new session and process group, both numbered `pid`.
struct Launched {
  pid_t pid;
  Fd in;   // Our ends of its standard streams, all non-blocking ...
  Fd out;  // ... and closed for a stream that is not joined to us.
  Fd err;
  Fd exception;   // Open for a Fork only: the text of an uncaught exception comes through here.
  Pipe lifeline;  // When this closes, however we die, the kernel kills the group.
};

Launched launch(const Program& program);

}  // namespace eventloop::detail
