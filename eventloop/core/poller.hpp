// Which event waits for which descriptor, and the sleep itself: level-triggered epoll. It remembers
// what the kernel has been told, so an event that gives the same answer again costs no system call.
//
//   poller.watch(event, next.descriptors());
//   for (Event* ready : poller.wait(deadline)) ready->wake();
//   poller.unwatch(event);
#pragma once

#include <sys/epoll.h>

#include <set>
#include <unordered_map>
#include <vector>

#include "eventloop/core/event.hpp"

namespace eventloop::detail {

class Poller : public std::enable_shared_from_this<Poller> {
 public:
  Poller();

  // Takes `waits` in place of what the event waited on before.
  void watch(Event& event, const std::vector<Next::Descriptor>& waits);
  void unwatch(const Event& event);
  void forget(int number) noexcept;  // One descriptor, as when it is about to close.
  bool empty() const { return watched_count_ == 0; }

  // Sleeps until a descriptor is ready, a signal arrives or the deadline has come.
  std::vector<Event*> wait(TimePoint deadline);

  // epoll refuses what never needs waiting for, such as a disk file. wait() does not report those.
  bool any_is_always_ready(const std::vector<Next::Descriptor>& watched) const;

 private:
  struct Watch {
    Event* event = nullptr;
    std::uint32_t wanted = 0;      // EPOLLIN and EPOLLOUT, as the event wants them ...
    std::uint32_t registered = 0;  // ... and as the kernel has them.
    bool always_ready = false;
  };

  void set_timer(TimePoint deadline);
  void tell_kernel(int number);
  void take_over(Event& event, const Next::Descriptor& wait);
  void give_up(int number);
  Watch& watch_of(int number);

  std::vector<Watch> watches_;  // By descriptor number.
  std::size_t watched_count_ = 0;
  std::unordered_map<const Event*, std::set<int>> numbers_of_;  // From each one's last answer.

  Fd epoll_;
  Fd timer_;  // A timerfd: a descriptor that is readable once a deadline has come.
  TimePoint timer_deadline_ = never;
  std::vector<epoll_event> reports_;
  pid_t process_;
};

}  // namespace eventloop::detail
