// What the probe, inside the program, tells the recorder. Each report is one message on a new
// connection to a Unix socket, and the program waits for the answer:
//
//   to Hello      the addresses of the program's own functions, and then a zero
//   to the rest   a zero
//
// No answer means "report no more".
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <string_view>

#include "eventloop/core/trace.hpp"

namespace timeline {

using eventloop::TimePoint;
using eventloop::detail::long_turn;
using eventloop::detail::TraceFact;
using Address = std::uintptr_t;  // In the program's file, wherever that was loaded.

inline constexpr const char* socket_variable = "EVENTLOOP_TIMELINE_SOCKET";
inline constexpr std::size_t max_functions = 8192;

// Where a coroutine is paused, or last was.
struct Pause {
  std::array<char, 64> function{};
  std::array<char, 256> file{};  // As it was given to the compiler.
  int line = 0;
};

struct Report {
  enum class Kind {
    Hello,     // This process is making its first loop.
    Trace,     // A fact from the trace.
    Call,      // An own function begins: one that the loop calls, or any after a long silence.
    Returns,   // After a long silence: one returns, ...
    Sleeps,    // ... or the program begins a sleep, ...
    Slept,     // ... or it ends one.
    Print,     // The next line of output is printed from here.
    Trick,     // UNLUCKY= has played one.
    Uncaught,  // An exception ends the program.
    Crash,     // A signal is about to.
    Output,    // These two are the recorder's own notes. They have no thread and no stack.
    Interrupt,
  };

  Kind kind;
  pid_t process = 0;
  pid_t thread = 0;
  TimePoint time{};
  std::array<Address, 512> stack{};  // The innermost call first. Zeros follow the last.
  Address landmark = 0;  // Where an own function began or was returned to, since the last report.

  TraceFact fact{};
  std::uint64_t event = 0;       // Its serial number, or 0.
  std::array<char, 256> name{};  // Its describe().
  std::array<char, 1024> quote{};
  bool is_task = false;
  bool is_branch = false;  // Of all(), race() or within().

  std::uint64_t running_task = 0;  // The TaskEvent whose coroutines have the thread, ...
  std::size_t depth = 0;           // ... how many it has, ...
  std::array<Pause, 16> pauses{};  // ... and the innermost of them, first.

  bool is_fatal() const { return kind == Kind::Uncaught || kind == Kind::Crash; }
};

// Cuts `text` to fit, and leaves the zero at the end.
template <std::size_t Size>
void fill(std::array<char, Size>& field, std::string_view text) {
  text.copy(field.data(), Size - 1);
}

inline sockaddr_un socket_address(std::string_view path) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

}  // namespace timeline
