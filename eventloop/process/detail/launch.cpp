#include "eventloop/process/detail/launch.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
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
  std::array<char, 64> path{};
  ::unlockpt(ends.read_end.get());  // If either of these fails, so does the open().
  ::ptsname_r(ends.read_end.get(), path.data(), path.size());
  ends.write_end = own(::open(path.data(), flags), "open terminal", path.data());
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

// The functions down to become_command() run in the child. For a Command it borrows our memory,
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

// Gives the exit code for a child that can go no further.
int send(int pipe, LaunchReport report) {
  write_all(pipe, {reinterpret_cast<const char*>(&report), sizeof report});
  return 127;
}

// On success it sends nothing: execve() closes the report pipe, and that is the report.
int become_command(const Executable& executable, const Pipes& pipes) {
  const int report = pipes.report.write_end.get();
  const LaunchReport set_up = set_up_child(pipes);
  if (set_up.error != 0) return send(report, set_up);
  constexpr int last_kept = 3;  // Also close what other code has opened without O_CLOEXEC.
  ::dup3(report, last_kept, O_CLOEXEC);
  ::closefrom(last_kept + 1);
  unblock_all_signals();
  return send(last_kept, executable.execute());
}

// ---- A short cut for many children, which a first reading can skip.
//
// A new process gets a copy of our table of descriptors and has to close them all, so each child
// would make the next one slower. Instead it borrows the table, and copies only the start of it,
// as far as its own pipes. For those to be near the start, we keep these numbers free:
constexpr int first_for_launches = 32;
constexpr int last_for_launches = 63;

Fd out_of_the_way(Fd fd) {
  if (fd.get() < first_for_launches || fd.get() > last_for_launches) return fd;
  Fd moved{::fcntl(fd.get(), F_DUPFD_CLOEXEC, last_for_launches + 1), fd.name()};
  return moved.is_open() ? std::move(moved) : std::move(fd);
}

// Asked before main(), which might change the environment.
const bool under_valgrind = [] {
  const char* const preloaded = std::getenv("LD_PRELOAD");
  return preloaded != nullptr && std::strstr(preloaded, "vgpreload") != nullptr;
}();

// Valgrind and ThreadSanitizer do not refuse such a clone(): they crash.
bool can_lend_table() {
  static const bool has_tsan = ::dlsym(RTLD_DEFAULT, "__tsan_init") != nullptr;
  return !has_tsan && !under_valgrind && ::close_range(~0U, ~0U, 0) == 0;
}

pid_t start_on_our_table(const Executable& executable, const Pipes& pipes) {
  int last = STDERR_FILENO;
  for (const Pipe* pipe : {&pipes.in, &pipes.out, &pipes.err, &pipes.report, &pipes.lifeline}) {
    last = std::max({last, pipe->read_end.get(), pipe->write_end.get()});
  }
  std::function<int()> child = [&] {
    if (::close_range(static_cast<unsigned>(last) + 1, ~0U, CLOSE_RANGE_UNSHARE) != 0) {
      return send(pipes.report.write_end.get(), {LaunchReport::Step::SetUp, errno});
    }
    return become_command(executable, pipes);
  };
  const auto call = [](void* function) { return (*static_cast<decltype(child)*>(function))(); };
  using Stack = std::array<char, 65536>;
  const std::unique_ptr<Stack> stack{new Stack};  // It grows down from its end.
  return ::clone(call, stack->data() + stack->size(),
                 CLONE_VM | CLONE_VFORK | CLONE_FILES | SIGCHLD, &child);
}

// ---- End of the short cut.

// vfork() lends the child our memory instead of copying it, so a large parent is no slower. It is
// what posix_spawn() uses, but that offers no place to arm the lifeline or tell failures apart.
pid_t start(const Executable& executable, const Pipes& pipes) {
  pid_t pid = can_lend_table() ? start_on_our_table(executable, pipes) : -1;
  if (pid > 0) return pid;
  // NOLINTBEGIN(clang-analyzer-*.Vfork,clang-analyzer-*.vfork): the child is safe; see above.
  pid = ::vfork();
  if (pid == 0) ::_exit(become_command(executable, pipes));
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
  const LaunchReport set_up = set_up_child(pipes);
  const int code = send(pipes.report.write_end.get(), set_up);
  if (set_up.error != 0) ::_exit(code);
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
  std::string message;
  while (message.size() < sizeof(LaunchReport)) {
    const Result<Piece> piece = Piece::read(pipe.read_end, Reading::Plain, "a child's report");
    if (piece.value().at_end()) break;
    message += piece.value().bytes();
  }
  return message;
}

Fd open_pidfd(pid_t pid) {
  thread_local bool missing = false;  // As under valgrind, which warns each time that we ask.
  if (missing) return {};
  Fd pidfd{static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)), "its exit"};
  missing = !pidfd.is_open() && errno == ENOSYS;
  return above_stdio(std::move(pidfd));
}

Fd our_end(Fd& end, const char* name) {
  if (end.is_open()) ::fcntl(end.get(), F_SETFL, O_NONBLOCK);
  end.set_name(name);
  return out_of_the_way(std::move(end));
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
          .pidfd = out_of_the_way(open_pidfd(pid)),
          .in = our_end(pipes.in.write_end, "its input"),
          .out = our_end(pipes.out.read_end, "its output"),
          .err = our_end(pipes.err.read_end, "its errors"),
          .exception = executable ? Fd{} : out_of_the_way(std::move(pipes.report.read_end)),
          .exception_text = message.erase(0, sizeof report),
          .lifeline = {out_of_the_way(std::move(pipes.lifeline.read_end)),
                       out_of_the_way(std::move(pipes.lifeline.write_end))}};
}

}  // namespace eventloop::detail
