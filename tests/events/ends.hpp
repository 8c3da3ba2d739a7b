// The two ends of a pipe, a socket or a terminal. Both block, as an inherited descriptor does.
#pragma once

#include <sys/socket.h>

#include <array>

#include "eventloop/events/detail/piece.hpp"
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
  std::array<int, 2> ends{};
  ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  return {Fd{ends[0]}, Fd{ends[1]}};
}

inline Ends terminal_ends() {
  Fd master{::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)};
  ::unlockpt(master.get());
  Fd terminal{::open(::ptsname(master.get()), O_RDWR | O_NOCTTY | O_CLOEXEC)};
  return {std::move(terminal), std::move(master)};
}

// Waits for some bytes. Empty at the end.
inline std::string read_some(const Fd& fd) {
  return std::string{detail::Piece::read(fd, detail::Reading::Plain, "it").value().bytes()};
}
