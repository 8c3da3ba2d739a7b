// Which event waits for which descriptor, and the sleep itself: level-triggered epoll. It remembers
// what the kernel has been told, so an event that gives the same answer again costs no system call.
//
//   poller.watch(event, std::move(waits));
//   for (Event* ready : poller.wait(timeout)) ready->wake();
//   poller.watch(event, {});  // Waits on nothing.
#pragma once

#include <sys/epoll.h>

#include <vector>

#include "eventloop/core/event.hpp"

namespace eventloop::detail {

class Poller : public std::enable_shared_from_this<Poller> {
 public:
  Poller();

  // Takes `waits` in place of what the event waited on before. True when one of them is a
  // descriptor that epoll refuses because it is always ready, such as a disk file or /dev/null.
  bool watch(Event& event, FdWaits waits) {
    return !(waits.empty() && event.watched_.empty()) && replace(event, std::move(waits));
  }

  // For a descriptor that is about to close.
  void forget(int number) noexcept;

  bool empty() const { return registered_count_ == 0; }

  // Sleeps until a descriptor is ready, a signal arrives or the time is up. Valid until next call.
  const std::vector<Event*>& wait(Duration timeout);

 private:
  struct Watch {
    Event* event = nullptr;
    std::uint32_t wanted = 0;      // EPOLLIN and EPOLLOUT, as the event wants them ...
    std::uint32_t registered = 0;  // ... and as the kernel has them.
  };

  bool replace(Event& event, FdWaits waits);
  Watch& watch_of(int number);
  void take_over(const Event& event, const FdWait& wait);
  bool tell_kernel(int number);

  Fd epoll_;
  pid_t process_;
  std::vector<Watch> watches_;  // By descriptor number.
  std::size_t registered_count_ = 0;
  std::vector<epoll_event> reports_;
  std::vector<Event*> ready_;
};

}  // namespace eventloop::detail
