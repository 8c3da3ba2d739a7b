#include "eventloop/process/fork.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "eventloop/core/loop_scope.hpp"
#include "eventloop/support/text.hpp"
#include "eventloop/system/pipe.hpp"
#include "eventloop/system/signal_mask.hpp"
#include "eventloop/system/signals.hpp"
#include "eventloop/system/stdio_buffers.hpp"

namespace eventloop {
namespace {

// Not exit(), which would run the destructors of the parent's static objects.
[[noreturn]] void leave(int code, void* /*unused*/ = nullptr) {
  detail::flush_standard_streams();
  ::_exit(code);
}

}  // namespace

bool StopFlag::requested() const {
  return detail::has_latched(SIGTERM) || detail::has_latched(SIGINT);
}

Fork& Fork::share(const Fd& fd) {
  if (fd.get() <= STDERR_FILENO) {
    throw std::invalid_argument("share() needs an open Fd; for 0, 1 or 2, share a dup() of it");
  }
  shared_[fd.get()] = detail::FileId::of(fd.get());
  return *this;
}

void Fork::check_shared() const {
  for (const auto& [number, file] : shared_) {
    if (detail::FileId::of(number) == file) continue;
    throw std::system_error(std::make_error_code(std::errc::bad_file_descriptor),
                            "fork: an Fd given to share() must stay open until the child starts");
  }
}

void Fork::run_in_child(const Fd& report) const {
  try {
    detail::LoopScope::leave_all();
    detail::reset_inherited_buffers();
    ::on_exit(leave, nullptr);  // The last one registered runs first, should the function exit().
    if (takes_stop_flag_) {     // A SignalEvent that it adds later must hear them too.
      detail::latch_signal(SIGTERM);
      detail::latch_signal(SIGINT);
    }
    detail::unblock_all_signals();
    function_(StopFlag{});
  } catch (...) {
    ::fcntl(report.get(), F_SETFL, O_NONBLOCK);  // It is read after we exit: send only what fits.
    detail::write_fully(report.get(), detail::current_exception_text());
    leave(EXIT_FAILURE);
  }
  leave(EXIT_SUCCESS);
}

// Those that execve() would close: a copy of another child's pipe, kept here, would hide its end.
// But a closed number is soon given to another file, and an Fd that the function has captured
// would write to that one. So each is replaced by a placeholder, on which reading and writing fail.
void Fork::give_up_descriptors(int table_size, const Fd& report) const {
  const Fd placeholder{::open("/dev/null", O_PATH | O_CLOEXEC)};
  for (int number = STDERR_FILENO + 1; number < table_size; ++number) {
    const bool stays =
        number == report.get() || number == placeholder.get() || shared_.contains(number);
    if (stays || ::fcntl(number, F_GETFD) != FD_CLOEXEC) continue;
    if (::dup3(placeholder.get(), number, O_CLOEXEC) < 0) ::close(number);
  }
}

}  // namespace eventloop
