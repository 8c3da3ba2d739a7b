#include "eventloop/process/detail/pipe.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>

namespace eventloop::detail {

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw errno_error("pipe");
  Pipe pipe{above_stdio(Fd{ends[0]}), above_stdio(Fd{ends[1]})};
  if (!pipe.read_end.is_open() || !pipe.write_end.is_open()) throw errno_error("pipe");
  return pipe;
}

std::string read_what_is_there(const Fd& pipe) {
  int size = 0;
  if (!pipe.is_open() || ::ioctl(pipe.get(), FIONREAD, &size) != 0 || size == 0) return {};
  std::string bytes(static_cast<std::size_t>(size), '\0');
  for (std::size_t filled = 0; filled < bytes.size();) {
    const ssize_t count = ::read(pipe.get(), &bytes[filled], bytes.size() - filled);
    if (count > 0) filled += static_cast<std::size_t>(count);
    if (count == 0 || (count < 0 && errno != EINTR)) bytes.resize(filled);
  }
  return bytes;
}

std::size_t write_all(int descriptor, std::string_view text) {
  std::size_t written = 0;
  while (written < text.size()) {
    const ssize_t count = ::write(descriptor, &text[written], text.size() - written);
    if (count < 0 && errno != EINTR) break;
    if (count > 0) written += static_cast<std::size_t>(count);
  }
  return written;
}

}  // namespace eventloop::detail
