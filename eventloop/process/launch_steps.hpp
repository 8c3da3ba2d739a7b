// The small steps of launch(), which a first reading can take on trust.
//
//   if (::chdir(folder) != 0) report_errno_and_exit(pipe, Step::EnterDirectory);  // In the child.
//   if (await_report(pipe).error != 0) throw ...;                                 // In the parent.
#pragma once

#include "eventloop/system/pipe.hpp"

namespace eventloop::detail {

// What a new child tells its parent, through a pipe: an exit code could not say what went wrong.
enum class Step { SetUp, EnterDirectory, Execute };
struct Report {
  Step step = Step::SetUp;
  int error = 0;  // None.
};

// In the child.
void send_report(int pipe, Report report);
[[noreturn]] void report_errno_and_exit(int pipe, Step step);
bool arm_lifeline(const Pipe& lifeline);  // When the parent closes it or dies, the group is killed.

// In the parent.
void keep_exit_statuses();
Report await_report(const Fd& pipe);
Fd our_end(Fd end, const char* name);  // Makes it non-blocking, and names it for the trace.

}  // namespace eventloop::detail
