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
#include "eventloop/system/signals.hpp"

namespace eventloop {

class SignalEvent : public Event {
 public:
  SignalEvent(int signal, std::function<void()> callback);

  // For the supervisor and the daemon: all the signals that a listener has, through one descriptor.
  SignalEvent(std::shared_ptr<detail::SignalListener> listener, std::function<void(int)> callback);

  std::string describe() const override { return name_; }

 private:
  Next start() override;
  Next tick() override;
  void cleanup() noexcept override;

  std::shared_ptr<detail::SignalListener> listener_;
  std::string name_ = "watch signals";
  std::function<void(int)> callback_;
};

}  // namespace eventloop
