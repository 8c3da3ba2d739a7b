#include "kernel.hpp"

#include <poll.h>
#include <sys/epoll.h>

#include <cerrno>
#include <utility>

#include "check.hpp"

namespace {

int sleep_in(const std::function<int(int)>& call, int timeout) {
  if (std::exchange(kernel.fails_next_sleep, false)) {
    errno = ENOMEM;
    return -1;
  }
  if (timeout <= 0 || !kernel.stretches_timeouts) return call(timeout);
  const int count = call(std::max(timeout, 300));
  if (count == 0) ++kernel.sleeps_ended_by_timeout;
  return count;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
extern "C" {
int __real_poll(pollfd* list, nfds_t count, int timeout);
int __real_epoll_ctl(int epoll, int change, int number, epoll_event* interest);
int __real_epoll_pwait(int epoll, epoll_event* list, int room, int timeout, const sigset_t* mask);

int __wrap_poll(pollfd* list, nfds_t count, int timeout) {
  kernel.descriptors_handed_over += static_cast<long>(count);
  return sleep_in([&](int ms) { return __real_poll(list, count, ms); }, timeout);
}

int __wrap_epoll_ctl(int epoll, int change, int number, epoll_event* interest) {
  ++kernel.descriptors_handed_over;
  return __real_epoll_ctl(epoll, change, number, interest);
}

int __wrap_epoll_pwait(int epoll, epoll_event* list, int room, int timeout, const sigset_t* mask) {
  if (kernel.notes_epoll_wait) note("epoll_wait");
  return sleep_in([&](int ms) { return __real_epoll_pwait(epoll, list, room, ms, mask); }, timeout);
}

int __wrap_epoll_wait(int epoll, epoll_event* list, int room, int timeout) {
  return __wrap_epoll_pwait(epoll, list, room, timeout, nullptr);
}
}
// NOLINTEND(bugprone-reserved-identifier)
