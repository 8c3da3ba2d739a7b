#include "eventloop/system/pipe.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "eventloop/system/chunk.hpp"

namespace eventloop {

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw detail::errno_error("pipe");
  Pipe pipe{detail::above_stdio(Fd{ends[0]}), detail::above_stdio(Fd{ends[1]})};
  if (!pipe.read_end.is_open() || !pipe.write_end.is_open()) throw detail::errno_error("pipe");
  return pipe;
}

std::pair<Fd, Fd> make_socket_pair() {
  std::array<int, 2> ends{-1, -1};
  ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  std::pair sockets{detail::above_stdio(Fd{ends[0]}), detail::above_stdio(Fd{ends[1]})};
  if (sockets.first.is_open() && sockets.second.is_open()) return sockets;
  throw detail::errno_error("socketpair");
}

namespace detail {

std::string read_fully(const Fd& pipe, std::size_t size) {
  std::string bytes(size, '\0');
  std::size_t filled = 0;
  while (filled < size) {
    const ssize_t count = ::read(pipe.get(), &bytes[filled], size - filled);
    if (count == 0 || (count < 0 && errno != EINTR)) break;
    if (count > 0) filled += static_cast<std::size_t>(count);
  }
  bytes.resize(filled);
  return bytes;
}

std::size_t write_fully(int descriptor, std::string_view text) {
  std::size_t written = 0;
  while (written < text.size()) {
    const ssize_t count = ::write(descriptor, &text[written], text.size() - written);
    if (count < 0 && errno != EINTR) break;
    if (count > 0) written += static_cast<std::size_t>(count);
  }
  return written;
}

std::string read_what_is_there(const Fd& pipe) {
  return pipe.is_open() ? read_fully(pipe, bytes_waiting(pipe)) : "";
}

bool has_writers(const Fd& pipe) {
  pollfd hung_up{pipe.get(), 0, 0};
  while (pipe.is_open() && ::poll(&hung_up, 1, 0) < 0 && errno == EINTR) {
  }
  return pipe.is_open() && hung_up.revents == 0;
}

// The limit on descriptors would do too, but that can be a billion.
int descriptor_table_size() {
  std::ifstream status{"/proc/self/status"};
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("FDSize:")) return std::stoi(line.substr(line.find(':') + 1));
  }
  return ::getdtablesize();
}

}  // namespace detail
}  // namespace eventloop
