#include "eventloop/events/detail/piece.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

namespace eventloop::detail {
namespace {

ssize_t read_into(char* buffer, int descriptor, Reading how) {
  if (how == Reading::Socket) return ::recv(descriptor, buffer, max_piece, MSG_DONTWAIT);
  if (how == Reading::Cached) {
    const iovec into{buffer, max_piece};
    return ::preadv2(descriptor, &into, 1, -1, RWF_NOWAIT);
  }
  pollfd readable{descriptor, POLLIN, 0};
  if (how == Reading::AskFirst && ::poll(&readable, 1, 0) <= 0) {
    errno = EAGAIN;
    return -1;
  }
  return ::read(descriptor, buffer, max_piece);
}

}  // namespace

Result<Piece> Piece::read(const Fd& fd, Reading how, std::string_view name) {
  Piece piece;
  const ssize_t count = read_into(piece.buffer_->data(), fd.get(), how);
  if (count < 0 && errno != EAGAIN && errno != EINTR) return errno_error("read", name);
  if (count > 0) piece.size_ = static_cast<std::size_t>(count);
  piece.at_end_ = count == 0;
  return piece;
}

}  // namespace eventloop::detail
