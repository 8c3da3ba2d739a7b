#include "eventloop/process/launch.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <optional>

#include "eventloop/process/executable.hpp"
#include "eventloop/process/launch_steps.hpp"
#include "eventloop/system/signal_mask.hpp"
#include "eventloop/system/signals.hpp"
#include "eventloop/system/stdio_buffers.hpp"

namespace eventloop::detail {

// pipe, fork, dup2, exec: what every shell does, and then child.cpp does the wait. The child is to
// run either a `command` or a `function`, and the other is null. On a first reading, follow
// `command`.
Launched launch(const Command* command, const Fork* function, int table_size) {
  // ---- Beforehand.
  std::optional<Executable> executable;
  if (command) executable.emplace(*command);
  if (function) function->check_shared();
  if (function) flush_standard_streams();  // Or both processes would print what is buffered.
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

  // vfork() is a fork() that copies no memory, so a large parent is no slower. The child borrows
  // ours, and we are paused until its execve(). It must not change a variable of ours, or allocate.
  // Its descriptors, signals and directory are its own.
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

    // dup2() makes 0, 1 and 2 copies of the pipes' ends. A copy is not close-on-exec. There is no
    // end to copy for a stream that the child inherits from us.
    if (in.read_end.is_open()) ::dup2(in.read_end.get(), STDIN_FILENO);
    if (out.write_end.is_open()) ::dup2(out.write_end.get(), STDOUT_FILENO);
    if (err.write_end.is_open()) ::dup2(err.write_end.get(), STDERR_FILENO);

    if (function) {
      // A function has no execve() to close its copies of the parent's descriptors. It reports only
      // when it has given them up, or it might still hold a socket that the parent thinks is
      // closed.
      in.read_end.close();  // That step opens a file, and we may be at the limit.
      function->give_up_descriptors(table_size, report.write_end);
      send_report(to_parent, {});
      function->run_in_child(report.write_end);  // This never returns.
    }

    if (command->err.kind == Redirect::Kind::ToOut) ::dup2(STDOUT_FILENO, STDERR_FILENO);
    if (!command->directory.empty() && ::chdir(command->directory.c_str()) != 0) {
      report_errno_and_exit(to_parent, Step::EnterDirectory);
    }
    // Other code may have opened files without close-on-exec, so close all that come after stderr.
    // The report's pipe is still needed, and first moves to the lowest number.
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
  const Fork* const function = std::get_if<Fork>(&program);
  // A Fork goes through its descriptors. We count them here, because a new process's /proc is slow.
  const int table_size = function ? descriptor_table_size() : 0;
  return launch(std::get_if<Command>(&program), function, table_size);
}

}  // namespace eventloop::detail
