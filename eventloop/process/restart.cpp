#include "eventloop/process/restart.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <csignal>

#include "eventloop/support/text.hpp"

namespace eventloop {

std::string to_string(const WorkerExit& exit) {
  std::string text = exit.status.ok() ? "ended: " : "failed: ";
  if (exit.stopped) text = "stopped: ";
  text += to_string(exit.status);
  if (exit.stopped && exit.status.signal == SIGKILL) text += " after the grace";
  if (exit.cut_short) text += "; what it left running was cut off";
  if (exit.restart_in) text += "; restarting in " + detail::to_text(*exit.restart_in);
  return exit.gave_up ? text + "; giving up" : text;
}

Restart Restart::always(Delay delay) {
  return Restart{[delay](const WorkerExit&) { return Duration{delay}; }};
}

Restart Restart::on_failure(Delay delay) {
  return backoff({.first = delay, .max_delay = delay, .max_restarts = std::nullopt});
}

Restart Restart::backoff(const BackoffOptions& options) {
  const Duration first = Delay{options.first};
  const Duration max_delay = Delay{options.max_delay};
  const int max_restarts = options.max_restarts.value_or(INT_MAX);
  if (max_restarts < 0) throw std::invalid_argument("max_restarts is negative: use std::nullopt");

  Restart restart{[=](const WorkerExit& exit) -> std::optional<Duration> {
    if (exit.status.ok() || exit.failures > max_restarts) return std::nullopt;
    // In floating point, because 64 doublings would overflow a Duration.
    const double nanoseconds = std::ldexp(first.count(), exit.failures - 1);
    return std::min<Duration>(Delay{std::chrono::duration<double, std::nano>{nanoseconds}},
                              max_delay);
  }};
  restart.reset_after_ = Delay{options.reset_after};
  return restart;
}

int Restart::count_failures(int before, const ExitStatus& status, Duration run_time) const {
  if (status.ok()) return 0;
  return run_time >= reset_after_ ? 1 : std::min(before, INT_MAX - 1) + 1;
}

WorkerExit Restart::with_verdict(WorkerExit exit) const {
  if (!policy_) return exit;
  if (const std::optional<Duration> delay = policy_(exit)) exit.restart_in = Delay{*delay};
  exit.gave_up = !exit.restart_in && !exit.status.ok();
  return exit;
}

}  // namespace eventloop
