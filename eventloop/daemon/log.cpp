#include "eventloop/daemon/log.hpp"

#include <fcntl.h>
#include <syslog.h>
#include <unistd.h>

#include <cstdio>

#include "eventloop/process/detail/pipe.hpp"
#include "eventloop/support/text.hpp"

namespace eventloop::detail {

void Log::open() {
  daemon_ = ::getpid();
  ::tzset();
  if (!path.empty()) file_ = open_file();
}

// With O_APPEND, writers never overwrite each other, and a truncated file gets no padding.
Fd Log::open_file() const {
  constexpr int flags = O_WRONLY | O_APPEND | O_CREAT | O_NOCTTY | O_CLOEXEC;
  return own(::open(path.c_str(), flags, 0644), "open log", path.native());
}

// Not close-on-exec, or a Fork would lose it. A Command loses it all the same.
void Log::share_stderr() {
  shared_stderr_ = Fd{::fcntl(STDERR_FILENO, F_DUPFD, STDERR_FILENO + 1)};
}

void Log::write_to_stderr(const std::string& line) const {
  if (!use_syslog_) {
    write_all(shared_stderr_.is_open() ? shared_stderr_.get() : STDERR_FILENO, line);
    return;
  }
  ::syslog(LOG_DAEMON | LOG_INFO, "%s", line.c_str());
  ::closelog();  // A Fork would lose the socket, and libc there would go on using its number.
}

void Log::write(std::string_view message, bool also_to_stderr) {
  const pid_t writer = ::getpid();
  const std::string line = entry(message, writer);
  const bool is_in_file = !path.empty() && append(line, writer);
  if (!is_in_file || (also_to_stderr && !use_syslog_)) write_to_stderr(line);
}

bool Log::append(const std::string& line, pid_t writer) try {
  // A Fork has lost our descriptor, and would not hear of a rotation: it opens the file each time.
  const Fd own_file = writer == daemon_ && file_.is_open() ? Fd{} : open_file();
  std::string text = ends_in_mid_line_ ? "\n" : "";
  if (entries_lost_ > 0) {
    text += entry(std::to_string(entries_lost_) + " entries could not be written here", writer);
  }
  text += line;
  const std::size_t written = write_all(own_file.is_open() ? own_file.get() : file_.get(), text);
  if (written > 0) ends_in_mid_line_ = text[written - 1] != '\n';
  if (written < text.size()) throw errno_error("write log", path.native());
  entries_lost_ = 0;
  return true;
} catch (const std::system_error& error) {
  if (++entries_lost_ == 1) write_to_stderr(entry(error.what(), writer));
  return false;
}

std::string Log::entry(std::string_view message, pid_t writer) {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  const std::tuple prefix_for{now.tv_sec, now.tv_nsec / 100'000, writer};
  if (std::exchange(prefix_for_, prefix_for) != prefix_for) {
    std::tm local{};
    std::array<char, 24> time{};
    std::strftime(time.data(), time.size(), "%F %T", ::localtime_r(&now.tv_sec, &local));
    std::snprintf(prefix_.data(), prefix_.size(), "%s.%04ld: %-6d %6d: ", time.data(),
                  now.tv_nsec / 100'000, daemon_ != 0 ? daemon_ : writer, writer);
  }
  return prefix_.data() + escaped(message) + '\n';  // A newline would let it forge a second entry.
}

}  // namespace eventloop::detail
