#include "eventloop/daemon/background.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "eventloop/system/pipe.hpp"
#include "eventloop/system/stdio_buffers.hpp"

namespace eventloop::detail {
namespace {

// Silence cannot mean success: a daemon that crashes is silent too.
constexpr std::string_view success = "ready";

// _exit(), because destructors here would undo what the daemon is still using.
[[noreturn]] void wait_for_report_and_exit(const Fd& pipe) {
  std::string report = read_fully(pipe, success.size());
  if (report == success) ::_exit(EXIT_SUCCESS);
  report += read_fully(pipe, max_chunk);
  write_fully(STDERR_FILENO, report.empty() ? "the daemon ended during start-up\n" : report);
  ::_exit(EXIT_FAILURE);
}

}  // namespace

void Launcher::report_success() {
  if (has_failed_ || !pipe_.is_open()) return;
  write_fully(pipe_.get(), success);
  pipe_.close();
}

void Launcher::report_failure(const std::string& why) {
  has_failed_ = true;
  if (pipe_.is_open()) write_fully(pipe_.get(), "start-up failed: " + why + '\n');
}

Launcher go_to_background() {
  Pipe pipe = make_pipe();
  flush_standard_streams();
  const pid_t pid = ::fork();
  if (pid < 0) throw errno_error("fork");
  if (pid > 0) {
    pipe.write_end.close();
    wait_for_report_and_exit(pipe.read_end);
  }
  ::setsid();  // Out of reach of Ctrl-C, and of the SIGHUP when the terminal closes.
  return Launcher{std::move(pipe.write_end)};
}

void let_go_of_terminal_and_directory() {
  const Fd null = own(::open("/dev/null", O_RDWR | O_CLOEXEC), "open", "/dev/null");
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::dup2(null.get(), stream);
  if (::chdir("/") != 0) throw errno_error("chdir", "/");
}

}  // namespace eventloop::detail
