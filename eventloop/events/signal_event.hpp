// Calls a function when a signal has arrived, until cancelled. It is an ordinary callback, run by
// the loop, so it may do anything. Every SignalEvent for a signal hears it; repeats may merge.
//
//   loop.add<SignalEvent>(SIGINT, [&] { loop.quit(); });
//
// It is a background event. To wait for nothing but a signal, call keep_loop_alive(true) on it.
#pragma once

#include <csignal>
#include <functional>

#include "eventloop/core/event.hpp"

namespace eventloop {

class SignalEvent : public Event {
 public:
  SignalEvent(int signal, std::function<void()> callback);

  std::string describe() const override;

 private:
  Next start() override;
  Next tick() override;
  void cleanup() noexcept override;

  int signal_;
  Fd wake_up_;  // An eventfd: a counter that the handler adds to, readable while it is not zero.
  std::function<void()> callback_;
};

namespace detail {
void require_watchable(int signal);  // Throws std::invalid_argument for SIGKILL, a fault and such.
}

}  // namespace eventloop
