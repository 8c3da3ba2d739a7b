#include "eventloop/process/outlet.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace eventloop::detail {

void Outlet::follow() {
  const FileId file = FileId::of(number_);
  if (file == file_ && writer_.fd().is_open()) return;
  file_ = file;
  writer_ = Writer{Fd{::fcntl(number_, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), name_}, name_};
}

void Outlet::flush() {
  while (unsent() > 0) {
    const std::size_t before = unsent();
    if (const Result<void> sent = writer_.flush(); !sent) {
      const std::error_code cause = sent.error().code();
      reader_has_gone_ = cause == std::errc::broken_pipe || cause == std::errc::connection_reset;
      lose_backlog(sent.error());
    }
    if (unsent() == before) return;
  }
}

std::size_t Outlet::give_up() {
  if (unsent() == 0) return 0;
  return lose_backlog({std::make_error_code(std::errc::operation_canceled),
                       std::string{"stopped before "} + name_ + " had taken them"});
}

std::size_t Outlet::lose_backlog(const std::system_error& error) {
  if (!first_error_) first_error_ = error;
  lost_ += unsent();
  return writer_.discard();
}

}  // namespace eventloop::detail
