// Stage 4: a child that can be stopped, with all that it has started.
#pragma once

#include "3_child.hpp"

class Job : public Child {
 public:
  using Child::Child;

  void stop(Duration grace) {
    if (!active()) return;
    signal_group(SIGTERM);
    kill_time_ = std::min(kill_time_, loop().now() + grace);
    wake();  // The loop hears of the deadline only from a tick.
  }

 private:
  // start() waits for the exec, so the group is there before anyone can call stop().
  void before_exec() override { ::setpgid(0, 0); }

  Next tick() override {
    if (loop().now() >= kill_time_) {
      signal_group(SIGKILL);
      kill_time_ = TimePoint::max();
    }
    return Child::tick() | Next::at(kill_time_);
  }

  // WNOWAIT only looks. Until the zombie is reaped, no stranger can get its number, so that is the
  // time to kill the rest of its group.
  bool reap_if_exited() override {
    siginfo_t info{};
    ::waitid(P_PID, static_cast<id_t>(pid()), &info, WEXITED | WNOHANG | WNOWAIT);
    if (info.si_pid == 0) return false;
    signal_group(SIGKILL);
    return Child::reap_if_exited();
  }

  void cleanup() noexcept override {
    signal_group(SIGKILL);
    Child::cleanup();
  }

  // To kill(), 0 would mean our own group.
  void signal_group(int signal) const {
    if (pid() != 0) ::kill(-pid(), signal);
  }

  TimePoint kill_time_ = TimePoint::max();
};
