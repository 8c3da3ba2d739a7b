#include "eventloop/process/fork.hpp"

#include <fcntl.h>
#include <stdio_ext.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <vector>

#include "eventloop/core/loop_scope.hpp"
#include "eventloop/core/trace.hpp"
#include "eventloop/events/signals.hpp"
#include "eventloop/process/pipe.hpp"

namespace eventloop {
namespace {

// What execve() would do. A copy of another child's pipe, kept here, would hide its end of file.
void close_as_exec_would(int except) {
  std::vector<int> numbers;
  for (const auto& entry : std::filesystem::directory_iterator{"/proc/self/fd"}) {
    numbers.push_back(std::stoi(entry.path().filename()));
  }
  for (const int number : numbers) {
    if (number != except && ::fcntl(number, F_GETFD) == FD_CLOEXEC) ::close(number);
  }
}

void reset_standard_streams() {
  // Output to a pipe is normally held until a buffer fills, and lost if the child is killed.
  static std::array<char, BUFSIZ> buffer;
  std::setvbuf(stdout, buffer.data(), _IOLBF, buffer.size());
  ::__fpurge(stdin);  // What the parent has read ahead is not the child's input.
  std::cout.clear();
}

// Not exit(), which would run the destructors of the parent's static objects.
[[noreturn]] void leave(int code, void* /*unused*/ = nullptr) {
  detail::flush_standard_streams();
  ::_exit(code);
}

}  // namespace

bool StopFlag::requested() const {
  return detail::was_remembered(SIGTERM) || detail::was_remembered(SIGINT);
}

void Fork::run_in_child(int report) const {
  try {
    detail::LoopScope::leave_all();
    close_as_exec_would(report);
    reset_standard_streams();
    ::on_exit(leave, nullptr);  // The last one registered runs first, should the function exit().
    if (takes_stop_flag_) {
      detail::remember_signal(SIGTERM);
      detail::remember_signal(SIGINT);
    }
    detail::unblock_all_signals();
    function_(StopFlag{});
  } catch (...) {
    ::fcntl(report, F_SETFL, O_NONBLOCK);  // It is read after we exit, so send only what fits.
    detail::write_all(report, detail::current_exception_text());
    leave(EXIT_FAILURE);
  }
  leave(EXIT_SUCCESS);
}

void detail::flush_standard_streams() {
  std::cout.flush();
  std::clog.flush();
  std::fflush(nullptr);
}

}  // namespace eventloop
