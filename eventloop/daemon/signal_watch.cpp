#include "eventloop/daemon/signal_watch.hpp"

#include <sys/eventfd.h>

#include <set>

#include "eventloop/events/detail/signals.hpp"
#include "eventloop/events/signal_event.hpp"

namespace eventloop::detail {

// The last real-time signal is left out: valgrind keeps it for itself.
bool ends_a_process(int signal) {
  const std::set<int> named{SIGHUP,  SIGINT,  SIGQUIT,   SIGUSR1, SIGUSR2, SIGALRM,  SIGTERM,
                            SIGXCPU, SIGPROF, SIGVTALRM, SIGIO,   SIGPWR,  SIGSTKFLT};
  return named.contains(signal) || (signal >= SIGRTMIN && signal < SIGRTMAX);
}

bool is_waiting(int signal) {
  sigset_t waiting{};
  ::sigpending(&waiting);
  return ::sigismember(&waiting, signal) == 1;
}

SignalWatch::SignalWatch(std::function<void(int)> callback)
    : wake_up_(own(::eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC), "eventfd")),
      callback_(std::move(callback)) {
  wake_up_.set_name("a signal");
  keep_loop_alive(false);
}

SignalWatch::~SignalWatch() {
  for (const auto& [signal, times] : heard_) stop_listening(signal, wake_up_);
}

void SignalWatch::watch(int signal) {
  require_watchable(signal);
  heard_.emplace(signal, times_caught(signal));
  listen_for_signal(signal, wake_up_);
}

unsigned SignalWatch::unheard(int signal) const {
  return heard_.contains(signal) ? times_caught(signal) - heard_.at(signal) : 0;
}

Next SignalWatch::tick() {
  eventfd_t arrivals = 0;
  ::eventfd_read(wake_up_.get(), &arrivals);
  for (auto& [signal, times] : heard_) {
    if (unheard(signal) == 0) continue;
    times = times_caught(signal);
    callback_(signal);
  }
  return Next::when_readable(wake_up_);
}

std::vector<int> SignalWatch::hold_back_for_next_program() {
  std::vector<int> held_back;
  for (const auto& [signal, times] : heard_) {
    held_back.push_back(signal);
    sigset_t just_this{};
    ::sigaddset(&just_this, signal);
    ::pthread_sigmask(SIG_BLOCK, &just_this, nullptr);
    // Raised after the old action is back: if that is to ignore it, as under nohup, putting it
    // back drops a signal that is waiting.
    const bool has_come = unheard(signal) > 0 || is_waiting(signal);
    stop_listening(signal, wake_up_);
    if (has_come) ::raise(signal);
  }
  return held_back;
}

}  // namespace eventloop::detail
