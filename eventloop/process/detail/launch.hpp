// Starts a child process: everything that happens on either side of fork(), up to the moment when
// the child runs its own program or function.
//
//   Launched child = launch(Command{{"ls"}});  // Throws std::system_error, naming the real cause.
//   Piece::read(child.out, Reading::Plain, "its output");
#pragma once

#include <sys/types.h>

#include "eventloop/process/detail/pipe.hpp"
#include "eventloop/process/program.hpp"

namespace eventloop::detail {

// The child leads a new session and process group, both numbered `pid`.
struct Launched {
  pid_t pid;
  Fd pidfd;  // Readable once the child has exited. Closed where the system has no such thing.
  Fd in;     // Our ends of its standard streams, all non-blocking ...
  Fd out;    // ... and closed for a stream that does not come to us.
  Fd err;
  Fd exception;                // Open for a Fork only: the text of one comes through here ...
  std::string exception_text;  // ... after this much, which came with its LaunchReport.
  Pipe lifeline;               // When this closes, however we die, the kernel kills the group.
};

Launched launch(const Program& program);

}  // namespace eventloop::detail
