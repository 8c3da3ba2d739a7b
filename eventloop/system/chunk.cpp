#include "eventloop/system/chunk.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

namespace eventloop::detail {
namespace {

ssize_t read_into(char* buffer, int descriptor, Reading how) {
  if (how == Reading::Plain) return ::read(descriptor, buffer, max_chunk);
  if (how == Reading::Socket) return ::recv(descriptor, buffer, max_chunk, MSG_DONTWAIT);
  if (how == Reading::Cached) {
    const iovec into{buffer, max_chunk};
    return ::preadv2(descriptor, &into, 1, -1, RWF_NOWAIT);
  }
  pollfd readable{descriptor, POLLIN, 0};
  if (::poll(&readable, 1, 0) > 0) return ::read(descriptor, buffer, max_chunk);
  errno = EAGAIN;
  return -1;
}

}  // namespace

Result<Chunk> read_chunk(const Fd& fd, Reading how, std::string_view name) {
  Chunk chunk;
  ssize_t count = read_into(chunk.buffer->data(), fd.get(), how);
  if (count < 0 && errno == EIO && how == Reading::Terminal) count = 0;
  if (count < 0 && errno != EAGAIN && errno != EINTR) return errno_error("read", name);
  if (count > 0) chunk.size = static_cast<std::size_t>(count);
  chunk.at_end = count == 0;
  return chunk;
}

std::size_t bytes_waiting(const Fd& fd) {
  int count = 0;
  ::ioctl(fd.get(), FIONREAD, &count);
  return count > 0 ? static_cast<std::size_t>(count) : 0;
}

}  // namespace eventloop::detail
