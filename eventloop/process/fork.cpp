#include "eventloop/process/fork.hpp"

#include <fcntl.h>
#include <stdio_ext.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <iostream>

#include "eventloop/core/loop_scope.hpp"
#include "eventloop/events/detail/signals.hpp"
#include "eventloop/process/detail/pipe.hpp"
#include "eventloop/support/text.hpp"

namespace eventloop {
namespace {

// What execve() would do. A copy of another child's pipe, kept here, would hide its end of file.
void close_as_exec_would(int table_size, int except) {
  for (int number = 0; number < table_size; ++number) {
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

void Fork::run_in_child(int descriptor_table_size, int report) const {
  try {
    detail::LoopScope::leave_all();
    close_as_exec_would(descriptor_table_size, report);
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
