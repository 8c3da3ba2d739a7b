#include "eventloop/process/detail/launch.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <optional>

#include "eventloop/events/detail/signals.hpp"

namespace eventloop::detail {
namespace {

struct Pipes {
  Pipe in = make_pipe();
  Pipe out = make_pipe();
  Pipe err = make_pipe();
  Pipe report = make_pipe();
  Pipe lifeline = make_pipe();
};

// The functions down to become_command() run in the child. After vfork() it borrows our memory,
// so they make system calls and nothing else.

// O_ASYNC asks the kernel to send a signal of our choice, to a process group of our choice, when
// something happens to a pipe. Nobody writes to this one, so all that can happen is that an end
// closes: the parent has let go, or has died. It holds both ends and either may close first.
bool arm_lifeline(const Fd& end) {
  return ::fcntl(end.get(), F_SETOWN, -::getpid()) == 0 &&
         ::fcntl(end.get(), F_SETSIG, SIGKILL) == 0 && ::fcntl(end.get(), F_SETFL, O_ASYNC) == 0;
}

LaunchReport set_up_child(const Pipes& pipes) {
  // An ignored signal stays ignored across execve(), and our handlers are not the child's.
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  // In a session of its own, Ctrl-C does not reach it behind our back, and opening /dev/tty fails
  // where a mere process group would be frozen by SIGTTIN.
  const bool worked = ::setsid() >= 0 && arm_lifeline(pipes.lifeline.read_end) &&
                      arm_lifeline(pipes.lifeline.write_end) &&
                      ::dup2(pipes.in.read_end.get(), STDIN_FILENO) >= 0 &&
                      ::dup2(pipes.out.write_end.get(), STDOUT_FILENO) >= 0 &&
                      ::dup2(pipes.err.write_end.get(), STDERR_FILENO) >= 0;
  return {LaunchReport::Step::SetUp, worked ? 0 : errno};
}

void send(int pipe, LaunchReport report) {
  const bool sent = write_all(pipe, {reinterpret_cast<const char*>(&report), sizeof report}) > 0;
  if (!sent || report.error != 0) ::_exit(127);
}

// On success it sends nothing: execve() closes the report pipe, and that is the report.
void become_command(const Executable& executable, const Pipes& pipes) {
  const int report = pipes.report.write_end.get();
  if (const LaunchReport set_up = set_up_child(pipes); set_up.error != 0) send(report, set_up);
  constexpr int last_kept = 3;  // Also close what other code has opened without O_CLOEXEC.
  ::dup3(report, last_kept, O_CLOEXEC);
  ::closefrom(last_kept + 1);
  unblock_all_signals();
  send(last_kept, executable.execute());
}

// vfork() lends the child our memory instead of copying it, so a large parent is no slower. It is
// what posix_spawn() uses, but that offers no place to arm the lifeline or tell failures apart.
pid_t start(const Executable& executable, const Pipes& pipes) {
  // NOLINTBEGIN(clang-analyzer-*.Vfork,clang-analyzer-*.vfork): the child is safe; see above.
  const pid_t pid = ::vfork();
  if (pid == 0) become_command(executable, pipes);
  // NOLINTEND(clang-analyzer-*.Vfork,clang-analyzer-*.vfork)
  return pid;
}

// No descriptor is numbered this high. The limit on them would do too, but can be a billion.
int descriptor_table_size() {
  std::ifstream status{"/proc/self/status"};
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("FDSize:")) return std::stoi(line.substr(line.find(':') + 1));
  }
  return ::getdtablesize();
}

pid_t start(const Fork& function, const Pipes& pipes) {
  const int table_size = descriptor_table_size();  // Here, because a new process's /proc is slow.
  const pid_t pid = ::fork();
  if (pid != 0) return pid;
  forget_inherited_listeners();
  send(pipes.report.write_end.get(), set_up_child(pipes));
  function.run_in_child(table_size, pipes.report.write_end.get());
}

// A program can be started with SIGCHLD ignored. The kernel then throws exit statuses away.
void make_sure_statuses_are_kept() {
  struct sigaction action {};
  ::sigaction(SIGCHLD, nullptr, &action);
  if (action.sa_handler != SIG_IGN && (action.sa_flags & SA_NOCLDWAIT) == 0) return;
  if (action.sa_handler == SIG_IGN) action.sa_handler = SIG_DFL;
  action.sa_flags &= ~SA_NOCLDWAIT;
  ::sigaction(SIGCHLD, &action, nullptr);
}

Fd non_blocking(Fd fd) {
  ::fcntl(fd.get(), F_SETFL, O_NONBLOCK);
  return fd;
}

}  // namespace

Launched launch(const Program& program) {
  make_sure_statuses_are_kept();
  std::optional<Executable> executable;
  if (const auto* command = std::get_if<Command>(&program)) executable.emplace(*command);
  if (!executable) flush_standard_streams();
  Pipes pipes;

  // Until the child has reset its signals, one sent to it would run our handler there.
  const SignalsBlocked blocked;
  const pid_t pid = executable ? start(*executable, pipes) : start(std::get<Fork>(program), pipes);
  if (pid < 0) {
    throw errno_error("fork", errno == EAGAIN ? "(too many processes; see ulimit -u)" : "");
  }

  // This waits only for the few system calls above. After it, the process group exists.
  pipes.report.write_end.close();
  LaunchReport report;
  while (::read(pipes.report.read_end.get(), &report, sizeof report) < 0 && errno == EINTR) {
  }
  if (report.error != 0) {
    ::waitpid(pid, nullptr, 0);
    if (executable) throw executable->explain(report);
    throw std::system_error(report.error, std::generic_category(), "set up a Fork");
  }
  return {.pid = pid,
          .in = non_blocking(std::move(pipes.in.write_end)),
          .out = non_blocking(std::move(pipes.out.read_end)),
          .err = non_blocking(std::move(pipes.err.read_end)),
          .exception_text = executable ? Fd{} : std::move(pipes.report.read_end),
          .lifeline = std::move(pipes.lifeline)};
}

}  // namespace eventloop::detail
