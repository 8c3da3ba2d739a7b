// The part of the timeline that runs inside the program, where LD_PRELOAD has put it. It reports
// each line of the trace, each callback and each line of std::cout, with the call stack.
//
// It does nothing until a process makes a loop, so children that inherit it are left as they are.

#include <execinfo.h>
#include <link.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <iostream>

#include "eventloop/core/trace.hpp"
#include "report.hpp"

namespace timeline {
namespace {

using Kind = Report::Kind;

sockaddr_un recorder;
std::atomic<pid_t> watched_process = 0;  // A forked child has another pid, and so is silent.
std::atomic<bool> recorder_is_full = false;
std::array<Address, max_functions + 1> own_functions;  // Sorted, as far as ...
std::size_t own_function_count = 0;                    // ... here.

thread_local int own_calls_open = 0;
thread_local int own_calls_below_loop = -1;  // Or -1, outside a tick() and a trigger().

Address in_file(const void* code) {
  return reinterpret_cast<Address>(code) - _r_debug.r_map->l_addr;
}

// Gives the number of addresses in the answer. It keeps no descriptor, so the program's own have
// their usual numbers, and a daemon may close what it likes.
std::size_t ask(Report report, Address* answer, std::size_t room) {
  report.process = ::getpid();
  report.thread = ::gettid();
  report.time = std::chrono::steady_clock::now();
  std::array<void*, std::tuple_size_v<decltype(report.stack)> - 1> calls{};
  const int count = ::backtrace(calls.data(), calls.size());
  // A call returns to the instruction after it, which may belong to the next line.
  std::transform(calls.begin(), calls.begin() + count, report.stack.begin(),
                 [](const void* code) { return in_file(code) - 1; });

  const int programs_errno = errno;
  const int socket = ::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  const auto* const address = reinterpret_cast<const sockaddr*>(&recorder);
  ssize_t size = 0;
  if (TEMP_FAILURE_RETRY(::connect(socket, address, sizeof recorder)) == 0 &&
      TEMP_FAILURE_RETRY(::send(socket, &report, sizeof report, MSG_NOSIGNAL)) > 0) {
    size = TEMP_FAILURE_RETRY(::recv(socket, answer, room * sizeof(Address), 0));
  }
  ::close(socket);
  errno = programs_errno;
  return size > 0 ? static_cast<std::size_t>(size) / sizeof(Address) : 0;
}

bool is_watched() { return watched_process == ::getpid(); }

bool is_heard(const Report& report) {
  Address zero = 0;
  return is_watched() && ask(report, &zero, 1) > 0;
}

// While one of these exists, other threads can neither print nor report.
struct Turn {
  Turn() { ::flockfile(stdout); }
  ~Turn() { ::funlockfile(stdout); }
};

// The recorder reads all the output that there is before it answers. That keeps the two in order.
void tell(const Report& report) {
  if (recorder_is_full || !is_watched()) return;
  const Turn turn;
  std::fflush(stdout);
  if (!is_heard(report)) recorder_is_full = true;
}

// Stands between a stream and its buffer, to see which line of the program prints.
class Tap : public std::streambuf {
 public:
  explicit Tap(std::ostream& stream) : buffer_(stream.rdbuf(this)) {}

 private:
  std::streamsize xsputn(const char* text, std::streamsize size) override {
    const Turn turn;
    const std::streamsize written = buffer_->sputn(text, size);
    const auto lines = static_cast<std::size_t>(std::count(text, text + written, '\n'));
    if (lines > 0 && sync() == 0) tell({.kind = Kind::Print, .lines = lines});
    return written;
  }

  int_type overflow(int_type letter) override {
    const char text = traits_type::to_char_type(letter);
    if (letter == traits_type::eof()) return 0;
    return xsputn(&text, 1) == 1 ? letter : traits_type::eof();
  }

  int sync() override { return buffer_->pubsync(); }

  std::streambuf* buffer_;
};

void tap_output() {
  static std::array<char, BUFSIZ> buffer;
  std::fflush(stdout);
  std::setvbuf(stdout, buffer.data(), _IOLBF, buffer.size());  // As on a terminal.
  // Never deleted: the program may print from the last of its destructors.
  [[maybe_unused]] static const std::array taps{new Tap{std::cout}, new Tap{std::cerr}};
}

void catch_crashes() {
  static std::array<char, 256UL * 1024> spare_stack;  // For when the real one has overflowed.
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_flags = 0, .ss_size = spare_stack.size()};
  stack_t old_stack{};
  ::sigaltstack(nullptr, &old_stack);
  if (old_stack.ss_flags == SS_DISABLE) ::sigaltstack(&stack, nullptr);

  struct sigaction action {};
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_ONSTACK);
  action.sa_handler = [](int signal) {
    is_heard({.kind = Kind::Crash});
    ::raise(signal);
  };
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) {
    struct sigaction old_action {};
    ::sigaction(signal, nullptr, &old_action);
    if (old_action.sa_handler == SIG_DFL) ::sigaction(signal, &action, nullptr);
  }
}

void catch_uncaught_exceptions() {
  static const std::terminate_handler usual_handler = std::set_terminate([] {
    Report report{.kind = Kind::Uncaught};
    try {
      if (std::current_exception()) throw;
    } catch (const std::exception& error) {
      fill(report.what, error.what());
      is_heard(report);
    } catch (...) {
      fill(report.what, "something that is not a std::exception");
      is_heard(report);
    }
    usual_handler();
  });
}

// The recorder takes only the first process that asks.
bool say_hello() {
  const char* const path = std::getenv(socket_variable);
  recorder = socket_address(path != nullptr ? path : "");
  const std::size_t size = ask({.kind = Kind::Hello}, own_functions.data(), own_functions.size());
  if (size == 0) return false;
  own_function_count = size - 1;
  watched_process = ::getpid();
  tap_output();
  catch_crashes();
  catch_uncaught_exceptions();
  return true;
}

bool is_own(const void* function) {
  return watched_process != 0 &&
         std::binary_search(own_functions.begin(), own_functions.begin() + own_function_count,
                            in_file(function));
}

}  // namespace

// The trace looks for a function of this name.
extern "C" void eventloop_timeline(const eventloop::detail::TraceLine& line) {
  static const bool is_wanted = say_hello();
  if (!is_wanted || recorder_is_full) return;
  const std::string_view what = line.what;
  if (what == "tick" || what == "trigger") own_calls_below_loop = own_calls_open;
  if (what.starts_with("ticked") || what == "cleanup") own_calls_below_loop = -1;

  Report report{.kind = Kind::Trace,
                .loop = line.loop,
                .pass = line.pass,
                .event = line.event,
                .is_virtual = line.is_virtual,
                .now = line.now,
                .deadline = line.deadline};
  fill(report.name, line.name);
  fill(report.what, what);
  tell(report);
}

// With -finstrument-functions, the compiler makes every function call these two.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" void __cyg_profile_func_enter(void* function, void* /*caller*/) {
  if (!is_own(function)) return;
  if (own_calls_open == own_calls_below_loop) tell({.kind = Kind::Call});
  ++own_calls_open;
}

extern "C" void __cyg_profile_func_exit(void* function, void* /*caller*/) {
  if (is_own(function) && own_calls_open > 0) --own_calls_open;
}
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace timeline
