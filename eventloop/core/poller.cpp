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

bool Poller::replace(Event& event, FdWaits& waits) {
  if (is_unchanged(event, waits)) return false;
  for (const FdWait& wait : waits) release_for(event, wait);  // May throw, so it comes first.
  const FdWaits before = std::exchange(event.watched_, std::move(waits));

  // Work out what is wanted now ...
  for (const FdWait& old : before) {
    if (watch_of(old.number).event == &event) watch_of(old.number).wanted = 0;
  }
  for (const FdWait& wait : event.watched_) {
    watch_of(wait.number).event = &event;
    watch_of(wait.number).wanted |= wait.direction == Direction::Read ? EPOLLIN : EPOLLOUT;
  }

  // ... and tell the kernel only the difference.
  for (const FdWait& old : before) {
    if (watch_of(old.number).wanted == 0) forget(old.number);
  }
  bool always_ready = false;
  for (const FdWait& wait : event.watched_) always_ready |= !tell_kernel(wait.number);
  return always_ready;
}

// A number alone does not say: it may have been closed and given to a new descriptor.
bool Poller::is_unchanged(const Event& event, const FdWaits& waits) {
  const auto is_in_place = [&](const FdWait& wait, const FdWait& old) {
    const Watch& watch = watch_of(old.number);
    return wait.number == old.number && wait.direction == old.direction && watch.event == &event &&
           watch.registered != 0;
  };
  return std::equal(waits.begin(), waits.end(), event.watched_.begin(), event.watched_.end(),
                    is_in_place);
}

// Takes a descriptor away from whichever other event, in whichever loop, waited on it last.
void Poller::release_for(const Event& event, const FdWait& wait) {
  if (watch_of(wait.number).event == &event) return;
  if (const auto last_poller = wait.fd->poller_.lock()) {
    const Event* const other = last_poller->watch_of(wait.number).event;
    if (other != nullptr && other->stage_ == Event::Stage::Waiting) {
      throw std::logic_error("\"" + other->describe() +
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
