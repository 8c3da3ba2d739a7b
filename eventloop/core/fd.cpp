#include "eventloop/core/fd.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "eventloop/core/poller.hpp"

namespace eventloop {

Fd& Fd::operator=(Fd&& other) noexcept {
  if (this == &other) return *this;
  close();
  number_ = std::exchange(other.number_, -1);
  name_ = other.name_;
  link_ = std::move(other.link_);
  return *this;
}

void Fd::close() noexcept {
  if (!is_open()) return;
  // epoll watches the open file and not its number. If a child process holds a copy, closing alone
  // leaves an entry that wakes the loop for ever and can no longer be removed.
  const std::shared_ptr<detail::Poller> poller = link_ ? link_->poller.lock() : nullptr;
  if (poller) poller->forget(number_);
  link_ = nullptr;
  ::close(number_);
  number_ = -1;
}

Fd detail::above_stdio(Fd fd) {
  if (!fd.is_open() || fd.get() > STDERR_FILENO) return fd;
  return Fd{::fcntl(fd.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1), fd.name()};
}

Fd detail::own(int number, std::string_view call, std::string_view subject) {
  Fd fd = above_stdio(Fd{number});
  if (!fd.is_open()) throw errno_error(call, subject);
  return fd;
}

}  // namespace eventloop
