// When a supervisor starts a worker again. A policy is a function from an exit to a delay, or to
// nothing for "leave it".
//
//   Restart::on_failure(1s)
//   Restart::backoff({.first = 100ms, .max_restarts = std::nullopt})
//   Restart{[](const WorkerExit& exit) -> std::optional<Duration> {
//     if (exit.status.code == 75) return 10s;
//     return std::nullopt;
//   }}
#pragma once

#include <functional>
#include <optional>

#include "eventloop/process/exit_status.hpp"
#include "eventloop/support/delay.hpp"

namespace eventloop {

struct WorkerExit {
  std::string name{};
  ExitStatus status{};
  int failures = 0;                      // In a row, with this one. 0 after a clean exit.
  std::optional<Duration> restart_in{};  // The policy's answer.
  bool gave_up = false;                  // It failed, and its policy has had enough.
  bool stopped = false;                  // The supervisor asked it to end, so it is no failure.
  bool cut_short = false;                // As in ProcessOutput.
};

// "failed: exit 3; restarting in 2 s"
std::string to_string(const WorkerExit& exit);

struct BackoffOptions {
  Duration first = std::chrono::seconds{2};  // Doubled for each further failure in a row.
  Duration max_delay = std::chrono::minutes{5};
  std::optional<int> max_restarts = 8;             // std::nullopt: never give up.
  Duration reset_after = std::chrono::minutes{1};  // A run this long starts the count afresh.
};

class Restart {
 public:
  using Policy = std::function<std::optional<Duration>(const WorkerExit&)>;

  explicit Restart(Policy policy) : policy_(std::move(policy)) {}

  static Restart never() { return Restart{nullptr}; }
  static Restart always(Delay delay = std::chrono::seconds{1});
  static Restart on_failure(Delay delay = std::chrono::seconds{1});
  static Restart backoff(const BackoffOptions& options = {});

  // For the supervisor: failures in a row after a run of this length, and then the verdict.
  int count_failures(int before, const ExitStatus& status, Duration run_time) const;
  WorkerExit with_verdict(WorkerExit exit) const;  // With restart_in and gave_up filled in.

 private:
  Policy policy_;
  Duration reset_after_ = BackoffOptions{}.reset_after;
};

}  // namespace eventloop
