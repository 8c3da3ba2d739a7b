// Hears many signals through one descriptor. A daemon watches over forty, so a SignalEvent for each
// would be wasteful. It also goes on counting after its loop has gone, for as long as it exists.
//
//   auto signals = add<SignalWatch>([](int signal) { ... });
//   signals->watch(SIGHUP);
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "eventloop/core/event.hpp"

namespace eventloop::detail {

// Whether it ends a process by default, and yet can be caught and is not a fault.
bool ends_a_process(int signal);

bool is_waiting(int signal);  // It has come, and is blocked.

class SignalWatch : public Event {
 public:
  explicit SignalWatch(std::function<void(int)> callback);
  ~SignalWatch() override;

  void watch(int signal);
  unsigned unheard(int signal) const;  // How often it has come since the callback last heard it.

  // For execve(). A blocked signal waits until the next program watches it. So none is lost in
  // between, and none meets the default action.
  std::vector<int> hold_back_for_next_program();  // Says which.

  std::string describe() const override { return "watch the daemon's signals"; }

 private:
  Next start() override { return Next::when_readable(wake_up_); }
  Next tick() override;

  Fd wake_up_;
  std::map<int, unsigned> heard_;  // For each signal, times_caught() when it was last heard.
  std::function<void(int)> callback_;
};

}  // namespace eventloop::detail
