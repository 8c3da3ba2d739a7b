// The part of the timeline that runs inside the program, where LD_PRELOAD has put it. It reports
// each fact of the trace, each callback and each line of std::cout, with the call stack, and the
// coroutines of the task that is running.
//
// To find the line that holds a loop up, it also reports wherever it gets control after a long
// silence. A profiler would send a signal instead, but that cuts the program's sleep() short.
//
// It does nothing until a process makes a loop, so children that inherit it are left as they are.

#include <execinfo.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <iostream>
#include <utility>

#include "eventloop/coroutines/task_event.hpp"
#include "eventloop/support/text.hpp"
#include "examples/unlucky/unlucky.hpp"
#include "report.hpp"

namespace unlucky {
// NOLINTNEXTLINE(readability-redundant-declaration): it is there only with UNLUCKY=.
[[gnu::weak]] std::string in_words(const Trick& trick);
}  // namespace unlucky

namespace timeline {
namespace {

using namespace eventloop::detail;
using eventloop::TaskEvent;
using Kind = Report::Kind;
using What = TraceFact::What;
using std::chrono::steady_clock;

sockaddr_un recorder;
std::atomic<pid_t> watched_process = 0;  // A forked child has another pid, and so is silent.
std::atomic<bool> recorder_is_full = false;
std::array<Address, max_functions + 1> own_functions;  // Sorted, as far as ...
std::size_t own_function_count = 0;                    // ... here.

thread_local int own_calls_open = 0;
thread_local int own_calls_below_loop = -1;  // Or -1, outside a tick() and a trigger().
thread_local bool is_describing = false;     // We have called the program, and not the loop.
thread_local Address landmark = 0;
thread_local const TaskEvent* ticking_task = nullptr;
thread_local TimePoint next_report_due = TimePoint::max();
bool is_in_mid_line = false;  // The line of output has had its report. Guarded by a Turn.

bool report_is_due() { return steady_clock::now() > next_report_due; }

Address in_file(const void* code) {
  return reinterpret_cast<Address>(code) - _r_debug.r_map->l_addr;
}

// Gives the number of addresses in the answer. It keeps no descriptor, so the program's own have
// their usual numbers, and a daemon may close what it likes.
std::size_t ask(Report report, Address* answer, std::size_t room) {
  report.process = ::getpid();
  report.thread = ::gettid();
  report.time = steady_clock::now();
  report.landmark = std::exchange(landmark, 0);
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

Report quoting(Kind kind, std::string_view text) {
  Report report{.kind = kind};
  fill(report.quote, text);
  return report;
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

// We are not linked with the library, so we have only its inline functions, and no dynamic_cast.
const TaskEvent* as_task(const eventloop::Event& event) {
  const std::string_view type = typeid(event).name();
  const bool is_task = type == "N9eventloop9TaskEventE" ||
                       type == "N9eventloop6detail8Branches6BranchE" ||
                       type == "N9eventloop12_GLOBAL__N_110ClientTaskE";
  return is_task ? static_cast<const TaskEvent*>(&event) : nullptr;
}

void note_coroutines(Report& report, const TaskEvent* task) {
  // A branch that has ended may resume its parent in the same tick.
  while (task->places().empty() && task->parent() != nullptr && task->parent()->has_run_ahead()) {
    task = task->parent();
  }
  const std::vector<Place> places = task->places();
  report.running_task = task->serial_number();
  report.depth = places.size();
  for (std::size_t i = 0; i < std::min(places.size(), report.pauses.size()); ++i) {
    fill(report.pauses[i].function, places[i].function);
    fill(report.pauses[i].file, places[i].file);
    report.pauses[i].line = places[i].line;
  }
}

// The recorder reads all the output that there is before it answers. That keeps the two in order.
void tell(Report report) {
  next_report_due = TimePoint::max();
  if (recorder_is_full || !is_watched()) return;
  if (ticking_task != nullptr) note_coroutines(report, ticking_task);
  const Turn turn;
  std::fflush(stdout);
  if (!is_heard(report)) recorder_is_full = true;
  is_in_mid_line = false;
  next_report_due = steady_clock::now() + long_turn;
}

// Stands between a stream and its buffer, to see which line of the program prints.
class Tap : public std::streambuf {
 public:
  explicit Tap(std::ostream& stream) : buffer_(stream.rdbuf(this)) {}

 private:
  std::streamsize xsputn(const char* text, std::streamsize size) override {
    const Turn turn;
    for (std::string_view rest{text, text + size}; !rest.empty();) {
      const std::string_view piece = rest.substr(0, std::min(rest.find('\n'), rest.size()) + 1);
      if (!is_in_mid_line || report_is_due()) tell({.kind = Kind::Print});
      if (buffer_->sputn(piece.data(), std::ssize(piece)) != std::ssize(piece)) return 0;
      is_in_mid_line = !piece.ends_with('\n');
      if (!is_in_mid_line) sync();
      rest.remove_prefix(piece.size());
    }
    return size;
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
  struct sigaction action {};
  action.sa_flags = static_cast<int>(SA_RESETHAND);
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
    if (std::current_exception()) is_heard(quoting(Kind::Uncaught, current_exception_text()));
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
  return watched_process != 0 && !is_describing &&
         std::binary_search(own_functions.begin(), own_functions.begin() + own_function_count,
                            in_file(function));
}

}  // namespace

// The trace looks for a function of this name.
extern "C" void timeline_hears(const TraceFact& fact, const eventloop::Event* event,
                               const std::string& quote) {
  static const bool is_wanted = say_hello();
  if (!is_wanted || recorder_is_full) return;
  if (fact.what == What::Tick || fact.what == What::Trigger) own_calls_below_loop = own_calls_open;
  if (fact.what == What::Ticked || fact.what == What::Cleanup) own_calls_below_loop = -1;

  Report report = quoting(Kind::Trace, quote);
  report.fact = fact;
  if (event != nullptr) {
    report.event = event->serial_number();
    is_describing = true;
    fill(report.name, event->describe());
    is_describing = false;
  }
  const TaskEvent* const task = event != nullptr ? as_task(*event) : nullptr;
  report.is_task = task != nullptr;
  report.is_branch = task != nullptr && task->parent() != nullptr;
  if (fact.what == What::Tick) ticking_task = nullptr;  // It may be running this loop inside it.
  // One with no coroutines left may have outlived its parent.
  const bool has_turn = fact.what == What::Tick || fact.what == What::Ticked;
  if (has_turn && task != nullptr && !task->places().empty()) ticking_task = task;
  tell(report);
  if (fact.what == What::Ticked || fact.what == What::Threw) ticking_task = nullptr;
}

// So does examples/unlucky/.
extern "C" void unlucky_trick(const unlucky::Trick& trick) {
  tell(quoting(Kind::Trick, in_words(trick)));
}

// sleep_for() calls this, and is the usual stand-in for slow work.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int nanosleep(const timespec* length, timespec* left) {
  if (report_is_due()) tell({.kind = Kind::Sleeps});
  const int error = ::clock_nanosleep(CLOCK_MONOTONIC, 0, length, left);
  if (report_is_due()) tell({.kind = Kind::Slept});
  if (error != 0) errno = error;
  return error == 0 ? 0 : -1;
}

// With -finstrument-functions, the compiler makes every function call these two.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" void __cyg_profile_func_enter(void* function, void* /*caller*/) {
  if (!is_own(function)) return;
  const bool is_told = own_calls_open == own_calls_below_loop || report_is_due();
  if (is_told) tell({.kind = Kind::Call});
  landmark = is_told ? 0 : in_file(function);  // A coroutine may not be at its first line.
  ++own_calls_open;
}

extern "C" void __cyg_profile_func_exit(void* function, void* caller) {
  if (!is_own(function)) return;
  if (report_is_due()) tell({.kind = Kind::Returns});
  landmark = in_file(caller) - 1;
  if (own_calls_open > 0) --own_calls_open;
}
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace timeline
