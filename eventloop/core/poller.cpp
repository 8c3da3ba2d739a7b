#include "eventloop/core/poller.hpp"

#include <sys/timerfd.h>
#include <unistd.h>

namespace eventloop::detail {

using namespace std::chrono_literals;

Poller::Poller()
    : epoll_(own(::epoll_create1(EPOLL_CLOEXEC), "epoll_create1")),
      timer_(own(::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), "timerfd_create")),
      process_(::getpid()) {
  watch_of(timer_.get()).wanted = EPOLLIN;  // It has no event: it only ends the sleep.
  tell_kernel(timer_.get());
}

// ---- Sleeping.

std::vector<Event*> Poller::wait(TimePoint deadline) {
  const bool sleeps = deadline != long_ago && deadline > std::chrono::steady_clock::now();
  if (sleeps) set_timer(deadline);
  reports_.resize(watched_count_ + 1);
  const int room = static_cast<int>(reports_.size());
  const int count = ::epoll_wait(epoll_.get(), reports_.data(), room, sleeps ? -1 : 0);
  if (count < 0 && errno != EINTR) throw errno_error("epoll_wait");
  // Numbers become events now, before any callback can close a descriptor and reuse its number.
  std::vector<Event*> woken;
  for (int i = 0; i < count; ++i) {
    Event* const event = watch_of(reports_[static_cast<std::size_t>(i)].data.fd).event;
    if (event != nullptr) woken.push_back(event);
  }
  return woken;
}

// epoll_wait()'s own timeout would not do. It counts whole milliseconds, and the kernel may stretch
// it. And a moment, unlike a length of time, is still right after a Ctrl-Z.
void Poller::set_timer(TimePoint deadline) {
  if (deadline == timer_deadline_) return;
  itimerspec setting{};  // All zeros turn it off. Any setting makes it unreadable again.
  const Duration moment = deadline.time_since_epoch();
  if (deadline != never) setting.it_value = {moment / 1s, (moment % 1s) / 1ns};
  if (::timerfd_settime(timer_.get(), TFD_TIMER_ABSTIME, &setting, nullptr) != 0) {
    throw errno_error("timerfd_settime");
  }
  timer_deadline_ = deadline;
}

// ---- Who waits for what.

void Poller::watch(Event& event, const std::vector<Next::Descriptor>& waits) {
  if (waits.empty()) return unwatch(event);
  std::set<int>& numbers = numbers_of_[&event];
  for (const int number : numbers) {
    // An old number may have been closed, and belong to another event by now.
    if (watch_of(number).event == &event) watch_of(number).wanted = 0;
  }
  for (const Next::Descriptor& wait : waits) {
    numbers.insert(wait.number);
    if (watch_of(wait.number).event != &event) take_over(event, wait);
    watch_of(wait.number).wanted |= wait.direction == Next::Direction::Read ? EPOLLIN : EPOLLOUT;
  }
  for (const int number : numbers) tell_kernel(number);
  std::erase_if(numbers, [&](int number) { return watch_of(number).event != &event; });
}

void Poller::unwatch(const Event& event) {
  if (!numbers_of_.contains(&event)) return;
  for (const int number : numbers_of_.at(&event)) {
    if (watch_of(number).event == &event) forget(number);
  }
  numbers_of_.erase(&event);
}

// Only the difference, which is usually none.
void Poller::tell_kernel(int number) {
  Watch& watch = watch_of(number);
  if (watch.wanted == 0) return forget(number);
  if (watch.wanted == watch.registered || watch.always_ready) return;
  const int change = watch.registered == 0 ? EPOLL_CTL_ADD : EPOLL_CTL_MOD;
  epoll_event interest{.events = watch.wanted, .data = {.fd = number}};
  if (::epoll_ctl(epoll_.get(), change, number, &interest) == 0) {
    watch.registered = watch.wanted;
  } else if (errno == EPERM) {
    watch.always_ready = true;
  } else {
    throw errno_error("epoll_ctl");
  }
}

void Poller::forget(int number) noexcept {
  Watch& watch = watch_of(number);
  // A forked child shares our epoll set: its destructors must not take the parent's entries out.
  if (watch.registered != 0 && ::getpid() == process_) {
    ::epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, number, nullptr);
  }
  if (watch.event != nullptr) --watched_count_;
  watch = Watch{};
}

// ---- Less common cases.

// An Fd can pass from one event to another, even in another loop, as when a callback hands a socket
// on. Its last user may not have been removed yet, so that user's watch is ended here.
void Poller::take_over(Event& event, const Next::Descriptor& wait) {
  const std::shared_ptr<Fd::Link> link = wait.link.lock();
  if (!link) Mistakes::fd_has_gone(event);
  const std::shared_ptr<Poller> last_poller = link->poller.lock();
  if (last_poller) last_poller->give_up(wait.number);
  give_up(wait.number);  // A second Fd may have been made from the same number.
  link->poller = weak_from_this();
  watch_of(wait.number).event = &event;
  ++watched_count_;
}

void Poller::give_up(int number) {
  const Event* const user = watch_of(number).event;
  if (user == nullptr) return;
  if (user->current_stage() == Event::Stage::Waiting) Mistakes::fd_is_taken(*user);
  forget(number);
}

bool Poller::any_is_always_ready(const std::vector<Next::Descriptor>& watched) const {
  for (const Next::Descriptor& wait : watched) {
    if (watches_[static_cast<std::size_t>(wait.number)].always_ready) return true;
  }
  return false;
}

Poller::Watch& Poller::watch_of(int number) {
  const auto index = static_cast<std::size_t>(number);
  if (index >= watches_.size()) watches_.resize(index + 1);
  return watches_[index];
}

}  // namespace eventloop::detail
