#include "eventloop/process/detail/pipe.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "eventloop/events/detail/piece.hpp"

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
  if (!pipe.is_open() || ::ioctl(pipe.get(), FIONREAD, &size) != 0) return {};
  std::string bytes;
  while (std::ssize(bytes) < size) {
    const Result<Piece> piece = Piece::read(pipe, Reading::Plain, "a pipe");
    if (!piece || piece.value().at_end()) break;
    bytes += piece.value().bytes();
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

std::pair<dev_t, ino_t> identify(int descriptor) {
  struct stat file {};
  ::fstat(descriptor, &file);
  return {file.st_dev, file.st_ino};
}

}  // namespace eventloop::detail
