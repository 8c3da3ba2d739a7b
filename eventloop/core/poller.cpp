#include "eventloop/core/poller.hpp"

#include <poll.h>
#include <unistd.h>

namespace eventloop::detail {

using namespace std::chrono_literals;

Poller::Poller()
    : epoll_(own(::epoll_create1(EPOLL_CLOEXEC), "epoll_create1")), process_(::getpid()) {}

const std::vector<Event*>& Poller::wait(Duration timeout) {
  ready_.clear();
  // epoll_wait() counts whole milliseconds: rounded down, the loop spins until the deadline, and
  // rounded up, timers are late. So sleep in ppoll(), which counts nanoseconds, on epoll itself.
  if (timeout > 0s && timeout != forever) {
    const timespec length{timeout / 1s, (timeout % 1s) / 1ns};
    pollfd any{epoll_.get(), POLLIN, 0};
    if (::ppoll(&any, 1, &length, nullptr) <= 0) return ready_;
  }
  if (empty()) return ready_;
  if (reports_.size() < registered_count_) reports_.resize(registered_count_);
  const int count = ::epoll_wait(epoll_.get(), reports_.data(), static_cast<int>(reports_.size()),
                                 timeout == forever ? -1 : 0);
  if (count < 0 && errno != EINTR) throw errno_error("epoll_wait");
  // Numbers become events now, before any callback can close a descriptor and reuse its number.
  for (int i = 0; i < count; ++i) {
    Event* const event = watch_of(reports_[static_cast<std::size_t>(i)].data.fd).event;
    if (event != nullptr) ready_.push_back(event);
  }
  return ready_;
}

bool Poller::replace(Event& event, FdWaits waits) {
  for (const FdWait& wait : waits) take_over(event, wait);  // May throw, so it comes first.
  const FdWaits before = std::exchange(event.watched_, std::move(waits));

  // Work out what is wanted now. An old number may have been closed, and belong to someone else.
  for (const FdWait& old : before) {
    if (watch_of(old.number).event == &event) watch_of(old.number).wanted = 0;
  }
  for (const FdWait& wait : event.watched_) {
    watch_of(wait.number).event = &event;
    watch_of(wait.number).wanted |= wait.direction == Direction::Read ? EPOLLIN : EPOLLOUT;
  }

  // Tell the kernel only the difference, which is usually none.
  for (const FdWait& old : before) {
    if (watch_of(old.number).wanted == 0) forget(old.number);
  }
  bool always_ready = false;
  for (const FdWait& wait : event.watched_) always_ready |= !tell_kernel(wait.number);
  return always_ready;
}

// An Fd can pass from one event to another, even in another loop, as when a callback hands a socket
// on. Its last user may not have been removed yet, so that user's watch is ended here.
void Poller::take_over(const Event& event, const FdWait& wait) {
  if (watch_of(wait.number).event == &event) return;
  if (const auto last_poller = wait.fd->poller_.lock()) {
    const Event* const last_user = last_poller->watch_of(wait.number).event;
    if (last_user != nullptr && last_user->stage_ == Event::Stage::Waiting) {
      throw std::logic_error("\"" + last_user->describe() +
                             "\" already waits on this Fd: cancel it first, or wait on a dup()");
    }
    last_poller->forget(wait.number);
  }
  wait.fd->poller_ = weak_from_this();
}

// False when epoll refuses the descriptor.
bool Poller::tell_kernel(int number) {
  Watch& watch = watch_of(number);
  if (watch.wanted == watch.registered) return true;
  const bool is_new = watch.registered == 0;
  epoll_event interest{watch.wanted, {.fd = number}};
  if (::epoll_ctl(epoll_.get(), is_new ? EPOLL_CTL_ADD : EPOLL_CTL_MOD, number, &interest) != 0) {
    if (errno == EPERM) return false;
    throw errno_error("epoll_ctl");
  }
  watch.registered = watch.wanted;
  if (is_new) ++registered_count_;
  return true;
}

void Poller::forget(int number) noexcept {
  if (std::exchange(watch_of(number), {}).registered == 0) return;
  --registered_count_;
  // A forked child shares our epoll set: its destructors must not take the parent's entries out.
  if (::getpid() == process_) ::epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, number, nullptr);
}

Poller::Watch& Poller::watch_of(int number) {
  const auto index = static_cast<std::size_t>(number);
  if (index >= watches_.size()) watches_.resize(index + 1);
  return watches_[index];
}

}  // namespace eventloop::detail
