#include "eventloop/events/detail/linger.hpp"

#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "eventloop/events/detail/piece.hpp"

namespace eventloop::detail {
namespace {

using namespace std::chrono_literals;

int socket_option(const Fd& socket, int option) {
  int value = 0;
  socklen_t size = sizeof value;
  ::getsockopt(socket.get(), SOL_SOCKET, option, &value, &size);
  return value;
}

// What a Unix socket has taken is with the other side already.
int unacknowledged(const Fd& socket) {
  int bytes = 0;
  ::ioctl(socket.get(), SIOCOUTQ, &bytes);
  return bytes > 0 && socket_option(socket, SO_DOMAIN) == AF_UNIX ? 0 : bytes;
}

bool is_same_socket(const Fd& socket, int descriptor) {
  struct stat one {};
  struct stat other {};
  return ::fstat(socket.get(), &one) == 0 && ::fstat(descriptor, &other) == 0 &&
         one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

}  // namespace

bool Linger::is_needed(Writer& writer, bool input_ended) {
  if (!writer.is_socket()) return false;
  if (input_ended && writer.unsent() == 0 && unacknowledged(writer.fd()) == 0) return false;
  // Under systemd, stdout is a socket. To shut down a dup() of it would silence the whole program.
  return !is_same_socket(writer.fd(), STDIN_FILENO) &&
         !is_same_socket(writer.fd(), STDOUT_FILENO) && !is_same_socket(writer.fd(), STDERR_FILENO);
}

Result<Next> Linger::tick(Writer& writer, TimePoint now) {
  Fd& socket = writer.fd();
  const Result<Piece> piece = Piece::read(socket, Reading::Socket, "stream");
  if (!piece) return piece.error();
  const bool at_end = piece.value().at_end();
  discarded_ += piece.value().bytes().size();
  if (!piece.value().bytes().empty()) quiet_at_ = now + 500ms;
  const Next input = at_end ? Next::when_woken() : Next::when_readable(socket);
  if (writer.unsent() > 0) return input | writer.when_writable();

  if (!shut_at_) {
    ::shutdown(socket.get(), SHUT_WR);
    shut_at_ = now;
  }
  if (const int error = socket_option(socket, SO_ERROR); error != 0) {
    return std::system_error(error, std::generic_category(), "close stream");
  }
  // A peer in the middle of a long write would meet an error before it came to read our answer.
  const Duration waited = now - *shut_at_;
  const bool has_finished = at_end || now >= quiet_at_ || waited >= 2s;
  if (has_finished && unacknowledged(socket) <= 1) return Next::done();  // The end counts as 1.
  // Nothing announces an acknowledgement, so we ask again, less and less often.
  return input | Next::at(now + std::clamp<Duration>(waited, 1ms, 250ms));
}

}  // namespace eventloop::detail
