#include "eventloop/process/launch_steps.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace eventloop::detail {

void send_report(int pipe, Report report) {
  write_fully(pipe, {reinterpret_cast<const char*>(&report), sizeof report});
}

// Not exit(), which would flush the parent's buffers and run its destructors.
void report_errno_and_exit(int pipe, Step step) {
  send_report(pipe, {step, errno});
  ::_exit(127);
}

// This waits only for the child's few system calls. After it, the process group exists.
Report await_report(const Fd& pipe) {
  const std::string message = read_fully(pipe, sizeof(Report));
  Report report;
  if (message.size() == sizeof report) std::memcpy(&report, message.data(), sizeof report);
  return report;
}

// O_ASYNC asks the kernel to send a signal of our choice, to a process group of our choice, when
// something happens to a pipe. Nobody writes to this one, so all that can happen is that an end
// closes. The parent holds both ends, and either may close first, so both are armed. The group is
// named last, because the gVisor sandbox signals as soon as O_ASYNC is set.
bool arm_lifeline(const Pipe& lifeline) {
  const auto arm = [](int end) {
    return ::fcntl(end, F_SETSIG, SIGKILL) == 0 && ::fcntl(end, F_SETFL, O_ASYNC) == 0 &&
           ::fcntl(end, F_SETOWN, -::getpid()) == 0;
  };
  return arm(lifeline.read_end.get()) && arm(lifeline.write_end.get());
}

// A program can be started with SIGCHLD ignored. The kernel then throws exit statuses away.
void keep_exit_statuses() {
  struct sigaction action {};
  ::sigaction(SIGCHLD, nullptr, &action);
  if (action.sa_handler != SIG_IGN && (action.sa_flags & SA_NOCLDWAIT) == 0) return;
  if (action.sa_handler == SIG_IGN) action.sa_handler = SIG_DFL;
  action.sa_flags &= ~SA_NOCLDWAIT;
  ::sigaction(SIGCHLD, &action, nullptr);
}

// The two ends of a pipe have separate flags, so the child's end still blocks.
Fd our_end(Fd end, const char* name) {
  if (end.is_open()) ::fcntl(end.get(), F_SETFL, O_NONBLOCK);
  end.set_name(name);
  return end;
}

}  // namespace eventloop::detail
