// Going to the background. The process that was started, the launcher, stays behind until it hears
// how start-up went, so that whoever ran it gets a true exit code and finds the pid file written.
//
//   Launcher launcher = go_to_background();  // Returns only in the new process.
//   initialize();
//   launcher.report_success();               // Only now does the launcher exit, with 0.
#pragma once

#include <string>

#include "eventloop/core/fd.hpp"

namespace eventloop::detail {

class Launcher {
 public:
  Launcher() = default;  // There is none: reports go nowhere.
  explicit Launcher(Fd pipe) : pipe_(std::move(pipe)) {}

  void report_success();

  // The launcher prints this and exits with 1, once this object has gone.
  void report_failure(const std::string& why);

 private:
  Fd pipe_;
  bool has_failed_ = false;
};

Launcher go_to_background();

// Standard streams on /dev/null, and "/" as the directory, so that no disk is kept from unmounting.
void let_go_of_terminal_and_directory();

}  // namespace eventloop::detail
