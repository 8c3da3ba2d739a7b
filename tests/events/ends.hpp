// The two ends of a pipe, a socket or a terminal. Both block, as an inherited descriptor does.
#pragma once

#include <sys/socket.h>

#include <array>

#include "eventloop/system/chunk.hpp"
#include "tests/support/test.hpp"

struct Ends {
  Fd ours;
  Fd theirs;
};

inline Ends pipe_ends() {
  Pipe pipe = make_pipe();
  return {std::move(pipe.write_end), std::move(pipe.read_end)};
}

inline Ends socket_ends() {
  auto [ours, theirs] = make_socket_pair();
  return {std::move(ours), std::move(theirs)};
}

inline Ends terminal_ends() {
  Fd master{::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)};
  ::unlockpt(master.get());
  Fd terminal{::open(::ptsname(master.get()), O_RDWR | O_NOCTTY | O_CLOEXEC)};
  return {std::move(terminal), std::move(master)};
}

// Waits for some bytes. Empty at the end.
inline std::string read_some(const Fd& fd) {
  return std::string{detail::read_chunk(fd, detail::Reading::Plain, "it").value().bytes()};
}
