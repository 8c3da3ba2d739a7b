// Workers have sessions of their own, so what the terminal sends reaches only us. This passes it on
// in good order.
//
//   signals.on_stop([](bool at_once) { stop_every_worker(at_once); });
//   signals.on_ctrl_z([](int signal) { send_to_every_worker(signal); });
//   signals.watch(loop);
#pragma once

#include <functional>
#include <set>

#include "eventloop/core/event_loop.hpp"

namespace eventloop::detail {

class TerminalSignals {
 public:
  // SIGINT and SIGTERM call `stop`, and so do SIGHUP and SIGQUIT if they would have ended us.
  // `at_once` means that somebody has asked before.
  void on_stop(std::function<void(bool at_once)> stop) { stop_ = std::move(stop); }

  // Calls `send` with SIGSTOP before Ctrl-Z suspends us, and with SIGCONT after `fg`.
  void on_ctrl_z(std::function<void(int)> send) { send_ = std::move(send); }

  void watch(EventLoop& loop);
  void cancel();

  // How many listen for a signal, not counting supervisors that would give way to any other.
  static int listeners_with_a_use_for(int signal);

 private:
  void hear(int signal);

  std::function<void(bool)> stop_;
  std::function<void(int)> send_;
  std::shared_ptr<Event> watcher_;
  std::shared_ptr<Event> suspension_;
  int requests_to_stop_ = 0;
};

}  // namespace eventloop::detail
