// Workers have sessions of their own, so what the terminal sends reaches only us. This passes it on
// in good order.
//
//   signals.on_stop(loop, [](bool at_once) { stop_every_worker(at_once); });
//   signals.on_ctrl_z(loop, [](int signal) { send_to_every_worker(signal); });
//   signals.cancel();
#pragma once

#include <functional>
#include <vector>

#include "eventloop/core/event_loop.hpp"

namespace eventloop::detail {

class TerminalSignals {
 public:
  // SIGINT and SIGTERM call `stop`, and so do SIGHUP and SIGQUIT if they would have ended us.
  // `at_once` means that somebody has asked before.
  void on_stop(EventLoop& loop, const std::function<void(bool at_once)>& stop);

  // Calls `send` with SIGSTOP before Ctrl-Z suspends us, and with SIGCONT after `fg`.
  void on_ctrl_z(EventLoop& loop, const std::function<void(int)>& send);

  void cancel();

 private:
  void stand_in(EventLoop& loop, int signal, const std::function<void()>& action);

  std::vector<std::shared_ptr<Event>> events_;
  int requests_to_stop_ = 0;
};

}  // namespace eventloop::detail
