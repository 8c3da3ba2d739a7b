#include "eventloop/events/signal_event.hpp"

#include <sys/eventfd.h>

#include "eventloop/events/detail/signals.hpp"
#include "eventloop/support/callback.hpp"

namespace eventloop {

SignalEvent::SignalEvent(int signal, std::function<void()> callback)
    : signal_(signal), callback_(detail::required(std::move(callback))) {
  detail::require_watchable(signal);
  keep_loop_alive(false);
}

Next SignalEvent::start() {
  wake_up_ = detail::own(::eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC), "eventfd");
  wake_up_.set_name("its signal");
  detail::listen_for_signal(signal_, wake_up_);
  return Next::when_readable(wake_up_);
}

Next SignalEvent::tick() {
  eventfd_t arrivals = 0;
  if (::eventfd_read(wake_up_.get(), &arrivals) == 0) callback_();
  return Next::when_readable(wake_up_);
}

void SignalEvent::cleanup() noexcept {
  detail::stop_listening(signal_, wake_up_);
  wake_up_.close();
  callback_ = nullptr;
}

std::string SignalEvent::describe() const { return "watch " + detail::signal_name(signal_); }

void detail::require_watchable(int signal) {
  // A fault repeats as soon as its handler returns, so the loop would never get its turn.
  const bool is_fault =
      signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL;
  if (signal > 0 && signal < NSIG && signal != SIGKILL && signal != SIGSTOP && !is_fault) return;
  throw std::invalid_argument(signal_name(signal) +
                              " cannot be watched: use one such as SIGINT, SIGTERM or SIGUSR1");
}

}  // namespace eventloop
