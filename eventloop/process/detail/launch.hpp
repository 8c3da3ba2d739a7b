// Starts a child process: everything that happens on either side of fork(), up to the moment when
// the child runs its own program or function.
//
//   Launched child = launch(Command{{"ls"}});  // Throws std::system_error, naming the real cause.
//   ::read(child.out.get(), buffer, size);
#pragma once

#include <sys/types.h>

#include <variant>

#include "eventloop/process/command.hpp"
#include "eventloop/process/detail/pipe.hpp"
#include "eventloop/process/fork.hpp"

namespace eventloop {

using Program = std::variant<Command, Fork>;

namespace detail {

// The child leads a new session and process group, both numbered `pid`.
struct Launched {
  pid_t pid;
  Fd in;  // Our ends of its standard streams, all non-blocking.
  Fd out;
  Fd err;
  Fd exception_text;  // Open for a Fork only.
  Pipe lifeline;      // When this closes, however we die, the kernel kills the group.
};

Launched launch(const Program& program);

}  // namespace detail
}  // namespace eventloop
