// Poller::wait() by itself. Stage 4 writes it, and stage 6 writes it again.

#include <eventloop/core/poller.hpp>

#include "check.hpp"
#include "kernel.hpp"

namespace {

// Returns whether it slept for all of that time.
bool wait_in_a_new_poller(Duration length) {
  const TimePoint deadline = std::chrono::steady_clock::now() + length;
  std::make_shared<detail::Poller>()->wait(deadline);
  return std::chrono::steady_clock::now() >= deadline;
}

void only_waits() {
  wait_in_a_new_poller(-1s);
  note_whether("it slept for 20 ms", wait_in_a_new_poller(20ms));
}

// Three times, because on a busy machine a deadline can pass before the sleep has begun.
void is_woken_by_its_timer() {
  kernel.stretches_timeouts = true;
  for (int i = 0; i < 3; ++i) wait_in_a_new_poller(20ms);
  note_whether("a timeout ended the sleep", kernel.sleeps_ended_by_timeout > 0);
}

void cannot_sleep() {
  kernel.fails_next_sleep = true;
  try {
    wait_in_a_new_poller(1s);
    note("no exception");
  } catch (const std::exception&) {
    note("an exception");
  }
}

}  // namespace

Checks wait_checks() {
  return {{"Poller::wait() returns at its deadline, or at once if that has passed.",
           {"it slept for 20 ms: yes"},
           only_waits},
          {"timer_ ends the sleep, at the exact moment. A timeout in whole milliseconds is late.",
           {"a timeout ended the sleep: no"},
           is_woken_by_its_timer},
          {"When poll() or epoll_wait() fails, other than with EINTR, wait() throws. A loop that "
           "went on would spin in silence.",
           {"an exception"},
           cannot_sleep}};
}

void note_epoll_wait() {
  kernel.notes_epoll_wait = true;
  wait_in_a_new_poller(50ms);
}
