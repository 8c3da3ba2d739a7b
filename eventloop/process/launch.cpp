#include "eventloop/process/launch.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <optional>

#include "eventloop/process/executable.hpp"
#include "eventloop/system/signal_mask.hpp"
#include "eventloop/system/signals.hpp"
#include "eventloop/system/stdio_buffers.hpp"

namespace eventloop::detail {
namespace {

// What a new child tells us, through a pipe: an exit code could not say what went wrong.
enum class Step { SetUp, EnterDirectory, Execute };
struct Report {
  Step step = Step::SetUp;
  int error = 0;  // None.
};

void send_report(int pipe, Report report);
[[noreturn]] void report_errno_and_exit(int pipe, Step step);
Report await_report(const Fd& pipe);
bool arm_lifeline(const Pipe& lifeline);
void keep_exit_statuses();
Fd our_end(Fd end, const char* name);

}  // namespace

// pipe, fork, dup2, exec: what every shell does, and then child.cpp does the wait. The child is to
// run either a `command` or a `function`, and the other is null. On a first reading, follow
// `command`.
Launched launch(const Command* command, const Fork* function) {
  // ---- Beforehand.
  std::optional<Executable> executable;
  if (command) executable.emplace(*command);
  if (function) function->check_shared();
  if (function) flush_standard_streams();  // Or both processes would print what is buffered.
  const int table_size = function ? descriptor_table_size() : 0;  // It has those to go through.
  keep_exit_statuses();

  // All are close-on-exec. A write end that leaked into another child would hide the pipe's end.
  Pipe in = command ? open_input(command->in) : make_pipe();
  Pipe out = command ? open_output(command->out) : make_pipe();
  Pipe err = command ? open_output(command->err) : make_pipe();
  Pipe report = make_pipe();    // For the child to say why it could not start.
  Pipe lifeline = make_pipe();  // If we die, this closes, and the kernel kills the child.

  // Hold signals back for now. One that came before the child had reset them would run our handler
  // there.
  const SignalsBlocked blocked;

  // vfork() is a fork() that lends the child our memory until its execve(), instead of copying it.
  // So a large parent is no slower, but that child must change nothing, and not even allocate.
  const pid_t pid = command ? ::vfork() : ::fork();
  if (pid < 0) {
    throw errno_error("fork", errno == EAGAIN ? "(too many processes; see ulimit -u)" : "");
  }

  // ---- In the child, which never leaves this block.
  if (pid == 0) {
    // An ignored signal stays ignored across execve(), and our handlers are not the child's.
    if (function) forget_inherited_listeners();
    for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);

    // setsid() makes it the leader of a new process group, which all that it starts will join, so
    // that we can signal them together. It also leaves our terminal, so Ctrl-C reaches only us.
    const int to_parent = report.write_end.get();
    if (::setsid() < 0 || !arm_lifeline(lifeline)) report_errno_and_exit(to_parent, Step::SetUp);

    // dup2() makes 0, 1 and 2 copies of the pipes' ends. A copy is not close-on-exec.
    if (in.read_end.is_open()) ::dup2(in.read_end.get(), STDIN_FILENO);
    if (out.write_end.is_open()) ::dup2(out.write_end.get(), STDOUT_FILENO);
    if (err.write_end.is_open()) ::dup2(err.write_end.get(), STDERR_FILENO);

    if (function) {
      in.read_end.close();  // The next line needs a descriptor, and there may be no other left.
      function->give_up_descriptors(table_size, report.write_end);
      send_report(to_parent, {});  // Not before, or it might still hold a port that we then close.
      function->run_in_child(report.write_end);  // This never returns.
    }

    if (command->err.kind == Redirect::Kind::ToOut) ::dup2(STDOUT_FILENO, STDERR_FILENO);
    if (!command->directory.empty() && ::chdir(command->directory.c_str()) != 0) {
      report_errno_and_exit(to_parent, Step::EnterDirectory);
    }
    // Other code may have opened files without close-on-exec, so close all that come after stderr.
    // We still need the report's pipe, and first move that to the lowest number.
    constexpr int last_kept = STDERR_FILENO + 1;
    ::dup3(to_parent, last_kept, O_CLOEXEC);
    ::closefrom(last_kept + 1);
    unblock_all_signals();  // The set of blocked signals survives execve() too.
    ::execve(executable->path(), executable->argv(), executable->environment());
    report_errno_and_exit(last_kept, Step::Execute);  // execve() returns only if it has failed.
  }

  // ---- In the parent. A successful execve() closes the report's pipe, and silence is the report.
  report.write_end.close();  // While we held this, the pipe would never end.
  const Report outcome = await_report(report.read_end);
  if (outcome.error != 0) {
    ::waitpid(pid, nullptr, 0);  // Or it would stay a zombie.
    if (outcome.step == Step::Execute) throw executable->explain(outcome.error);
    errno = outcome.error;
    if (outcome.step == Step::SetUp) throw errno_error("set up a child");
    throw errno_error("enter directory", command->directory.native());
  }
  // The child's ends close as we return.
  return {.pid = pid,
          .in = our_end(std::move(in.write_end), "its input"),
          .out = our_end(std::move(out.read_end), "its output"),
          .err = our_end(std::move(err.read_end), "its errors"),
          .exception = function ? std::move(report.read_end) : Fd{},
          .lifeline = std::move(lifeline)};
}

Launched launch(const Program& program) {
  return launch(std::get_if<Command>(&program), std::get_if<Fork>(&program));
}

namespace {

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
// closes: the parent has let go, or has died. It holds both ends and either may close first.
// The group is named last, because gVisor signals as soon as O_ASYNC is set on a writable end.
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

}  // namespace
}  // namespace eventloop::detail
