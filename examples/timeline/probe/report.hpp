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
#include <cstdint>
#include <string_view>

#include "eventloop/support/time.hpp"

namespace timeline {

using Address = std::uintptr_t;  // In the program's file, wherever that was loaded.

inline constexpr const char* socket_variable = "EVENTLOOP_TIMELINE_SOCKET";
inline constexpr std::size_t max_functions = 8192;

struct Report {
  enum class Kind {
    Hello,     // This process is making its first loop.
    Trace,     // A line of the trace.
    Call,      // The loop has reached one of the program's own functions.
    Print,     // The last `lines` lines of output were printed from here.
    Uncaught,  // An exception ends the program.
    Crash,     // A signal is about to.
  };

  Kind kind;
  pid_t process = 0;
  pid_t thread = 0;
  eventloop::TimePoint time{};
  std::array<Address, 512> stack{};  // The innermost call first. Zeros follow the last.
  std::size_t lines = 0;

  // As in eventloop::detail::TraceLine.
  int loop = 0;
  std::uint64_t pass = 0;
  std::uint64_t event = 0;
  bool is_virtual = false;
  eventloop::TimePoint now{};
  eventloop::TimePoint deadline{};
  std::array<char, 256> name{};
  std::array<char, 1024> what{};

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
