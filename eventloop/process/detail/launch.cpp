#include "eventloop/process/detail/launch.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <optional>

#include "eventloop/events/detail/piece.hpp"
#include "eventloop/events/detail/signals.hpp"
#include "eventloop/process/detail/executable.hpp"
#include "eventloop/process/detail/stdio_buffers.hpp"

namespace eventloop::detail {
namespace {

// A pseudo-terminal works like a pipe whose write end passes for a screen.
Pipe make_terminal() {
  constexpr int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
  Pipe ends{own(::open("/dev/ptmx", flags), "open", "/dev/ptmx"), Fd{}};
  ::unlockpt(ends.read_end.get());
  ends.write_end = own(::ioctl(ends.read_end.get(), TIOCGPTPEER, flags), "open", "a terminal");
  termios settings{};
  ::tcgetattr(ends.write_end.get(), &settings);
  ::cfmakeraw(&settings);  // Or each LF would become CRLF.
  if (::tcsetattr(ends.write_end.get(), TCSANOW, &settings) != 0) throw errno_error("tcsetattr");
  winsize size{24, 80, 0, 0};
  ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);  // The size of ours, if we have one.
  ::ioctl(ends.write_end.get(), TIOCSWINSZ, &size);
  return ends;
}

// The child gets the write end, if there is one, and we keep the read end, if there is one.
Pipe make_output(const Redirect& redirect) {
  if (redirect.kind == Redirect::Kind::Collect) return make_pipe();
  if (redirect.kind == Redirect::Kind::Terminal) return make_terminal();
  if (redirect.kind == Redirect::Kind::Inherit) flush_standard_streams();  // Ours comes first.
  if (redirect.kind != Redirect::Kind::File) return {};
  // Without O_NONBLOCK, opening a FIFO would hold the loop until it had a reader.
  constexpr int flags = O_WRONLY | O_CREAT | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
  Fd file = own(::open(redirect.path.c_str(), flags, 0666), "open", redirect.path.native());
  if (::fcntl(file.get(), F_SETFL, O_APPEND) != 0) throw errno_error("fcntl");
  return {Fd{}, std::move(file)};
}

struct Pipes {
  Pipe out;
  Pipe err;
  bool err_goes_to_out = false;
  Pipe in = make_pipe();
  Pipe report = make_pipe();
  Pipe lifeline = make_pipe();
};

Pipes make_pipes(const Command* command) {
  if (command == nullptr) return {make_pipe(), make_pipe()};
  return {make_output(command->out), make_output(command->err),
          command->err.kind == Redirect::Kind::ToOut};
}

// The functions down to become_command() run in the child. After vfork() it borrows our memory,
// so they make system calls and nothing else.

// O_ASYNC asks the kernel to send a signal of our choice, to a process group of our choice, when
// something happens to a pipe. Nobody writes to this one, so all that can happen is that an end
// closes: the parent has let go, or has died. It holds both ends and either may close first.
// The group is named last, because gVisor signals as soon as O_ASYNC is set on a writable end.
bool arm_lifeline(const Fd& end) {
  return ::fcntl(end.get(), F_SETSIG, SIGKILL) == 0 && ::fcntl(end.get(), F_SETFL, O_ASYNC) == 0 &&
         ::fcntl(end.get(), F_SETOWN, -::getpid()) == 0;
}

bool install(const Fd& end, int stream) { return !end.is_open() || ::dup2(end.get(), stream) >= 0; }

LaunchReport set_up_child(const Pipes& pipes) {
  // An ignored signal stays ignored across execve(), and our handlers are not the child's.
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  // In a session of its own, Ctrl-C does not reach it behind our back, and opening /dev/tty fails
  // where a mere process group would be frozen by SIGTTIN.
  const bool worked =
      ::setsid() >= 0 && arm_lifeline(pipes.lifeline.read_end) &&
      arm_lifeline(pipes.lifeline.write_end) && install(pipes.in.read_end, STDIN_FILENO) &&
      install(pipes.out.write_end, STDOUT_FILENO) && install(pipes.err.write_end, STDERR_FILENO) &&
      (!pipes.err_goes_to_out || ::dup2(STDOUT_FILENO, STDERR_FILENO) >= 0);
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

pid_t start(const Fork& function, Pipes& pipes) {
  const int table_size = descriptor_table_size();  // Here, because a new process's /proc is slow.
  const pid_t pid = ::fork();
  if (pid != 0) return pid;
  forget_inherited_listeners();
  send(pipes.report.write_end.get(), set_up_child(pipes));
  pipes.in.read_end.close();  // At the limit, the child would have no descriptor to spare.
  function.run_in_child(table_size, pipes.report.write_end);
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

// This waits only for the few system calls above. After it, the process group exists.
std::string await_report(Pipe& pipe) {
  pipe.write_end.close();
  while (true) {
    const Result<Piece> piece = Piece::read(pipe.read_end, Reading::Plain, "a child's report");
    if (piece.value().at_end() || !piece.value().bytes().empty()) {
      return std::string{piece.value().bytes()};
    }
  }
}

Fd our_end(Fd& end, const char* name) {
  if (end.is_open()) ::fcntl(end.get(), F_SETFL, O_NONBLOCK);
  end.set_name(name);
  return std::move(end);
}

}  // namespace

Launched launch(const Program& program) {
  make_sure_statuses_are_kept();
  const auto* const command = std::get_if<Command>(&program);
  std::optional<Executable> executable;
  if (command != nullptr) {
    executable.emplace(*command);
  } else {
    std::get<Fork>(program).check_shared();
    flush_standard_streams();
  }
  Pipes pipes = make_pipes(command);

  // Until the child has reset its signals, one sent to it would run our handler there.
  const SignalsBlocked blocked;
  const pid_t pid = executable ? start(*executable, pipes) : start(std::get<Fork>(program), pipes);
  if (pid < 0) {
    throw errno_error("fork", errno == EAGAIN ? "(too many processes; see ulimit -u)" : "");
  }

  std::string message = await_report(pipes.report);
  LaunchReport report;
  if (message.size() >= sizeof report) std::memcpy(&report, message.data(), sizeof report);
  if (report.error != 0) {
    ::waitpid(pid, nullptr, 0);
    if (executable) throw executable->explain(report);
    throw std::system_error(report.error, std::generic_category(), "set up a Fork");
  }
  return {.pid = pid,
          .in = our_end(pipes.in.write_end, "its input"),
          .out = our_end(pipes.out.read_end, "its output"),
          .err = our_end(pipes.err.read_end, "its errors"),
          .exception = executable ? Fd{} : std::move(pipes.report.read_end),
          .exception_text = message.erase(0, sizeof report),
          .lifeline = std::move(pipes.lifeline)};
}

}  // namespace eventloop::detail
