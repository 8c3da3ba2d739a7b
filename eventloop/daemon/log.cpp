#include "eventloop/daemon/log.hpp"

#include <fcntl.h>
#include <poll.h>
#include <syslog.h>
#include <unistd.h>

#include <cstdio>
#include <ctime>

#include "eventloop/support/text.hpp"

namespace eventloop::detail {

class Log::Sender : public Event {
 public:
  explicit Sender(Log& log) : log_(log) { keep_loop_alive(false); }
  std::string describe() const override { return "write the log"; }

 private:
  Next tick() override {
    log_.send_backlog();
    return log_.file_.writer.when_writable() | log_.stderr_.writer.when_writable();
  }

  Log& log_;
};

void Log::open() {
  daemon_ = ::getpid();
  ::tzset();
  if (!path.empty()) open_file();
}

// With O_APPEND, writers never overwrite each other, and a truncated file gets no padding.
void Log::open_file() {
  if (file_.writer.unsent() > 0) return;  // It is a pipe or a terminal, which nobody rotates.
  int flags = O_WRONLY | O_APPEND | O_CREAT | O_NOCTTY | O_CLOEXEC;
  if (sender_) flags |= O_NONBLOCK;  // Only start-up may wait for a FIFO to get a reader.
  Fd file = own(::open(path.c_str(), flags, 0644), "open log", path.native());
  file_.writer = Writer{std::move(file), "log " + path.native()};
}

// Not close-on-exec, or a Fork would lose it. A Command loses it all the same.
void Log::share_stderr() {
  stderr_.writer =
      Writer{Fd{::fcntl(STDERR_FILENO, F_DUPFD, STDERR_FILENO + 1), "stderr"}, "stderr"};
}

void Log::replace_stderr_with_syslog() {
  stderr_ = {};
  use_syslog_ = true;
}

void Log::send_backlog_from(EventLoop& loop) { sender_ = loop.add<Sender>(*this); }

void Log::write(std::string_view message, bool also_to_stderr) {
  const pid_t us = ::getpid();
  if (std::exchange(writer_, us) != us) {  // In a new process, the backlog is the parent's.
    file_.writer.discard();
    stderr_.writer.discard();
  }
  const std::string line = entry(message);
  const bool is_in_file = !path.empty() && write_to_file(line);
  if (is_in_file && also_to_stderr && !use_syslog_) write_to_stderr(line);
  if (!is_in_file && !write_to_stderr(line)) has_lost_entries_ = true;

  if (backlog() == 0) return;
  if (daemon_ != 0 && writer_ != daemon_) return finish(forever);  // A Fork may wait.
  if (sender_ && sender_->active()) return sender_->wake();
  finish(std::chrono::seconds{5});
}

bool Log::write_to_file(const std::string& line) try {
  // A Fork has lost our descriptor, and would not hear of a rotation: it opens the file each time.
  if (writer_ != daemon_ || !file_.writer.fd().is_open()) open_file();
  append(file_, line).value();
  return true;
} catch (const std::system_error& error) {
  if (++file_.entries_missing == 1) write_to_stderr(entry(error.what()));
  return false;
}

bool Log::write_to_stderr(const std::string& line) {
  if (use_syslog_) {
    ::syslog(LOG_DAEMON | LOG_INFO, "%s", line.c_str());
    ::closelog();  // A Fork would lose the socket, and libc there would go on using its number.
    return true;
  }
  if (!stderr_.writer.fd().is_open()) share_stderr();
  if (append(stderr_, line)) return true;
  ++stderr_.entries_missing;
  return false;
}

// What cannot be written is dropped, and the next entry that can be says so.
Result<void> Log::append(Output& output, std::string text) {
  if (output.entries_missing > 0) {
    text.insert(
        0, entry(std::to_string(output.entries_missing) + " entries could not be written here"));
  }
  if (output.ends_in_mid_line) text.insert(0, "\n");
  const bool is_behind = output.writer.unsent() > 0;
  if (Result<void> room = output.writer.has_room_for(text.size()); !room) return room;
  output.writer.write(text);
  if (Result<void> sent = output.writer.flush(); !sent) {
    const std::size_t dropped = output.writer.discard();
    if (dropped < text.size()) output.ends_in_mid_line = text[text.size() - dropped - 1] != '\n';
    if (is_behind) has_lost_entries_ = true;
    return sent;
  }
  output.entries_missing = 0;
  output.ends_in_mid_line = false;
  return {};
}

void Log::send_backlog() {
  for (Output* output : {&file_, &stderr_}) {
    if (output->writer.flush()) continue;
    output->writer.discard();
    has_lost_entries_ = true;
  }
}

// With poll(), because no loop is turning here. It looks up every 100 ms to ask whether to go on.
void Log::finish(Duration patience, const std::function<bool()>& told_to_give_up) {
  using std::chrono::steady_clock;
  TimePoint last_progress = steady_clock::now();
  while (backlog() > 0) {
    if (has_given_up_ || steady_clock::now() - last_progress > patience ||
        (told_to_give_up && told_to_give_up())) {
      const std::size_t dropped = file_.writer.discard() + stderr_.writer.discard();
      has_lost_entries_ = true;
      if (std::exchange(has_given_up_, true)) return;
      return write("error: nobody read the last " + std::to_string(dropped) + " bytes of the log");
    }
    Writer& behind = file_.writer.unsent() > 0 ? file_.writer : stderr_.writer;
    pollfd writable{behind.fd().get(), POLLOUT, 0};
    ::poll(&writable, 1, 100);
    const std::size_t before = backlog();
    send_backlog();
    if (backlog() < before) last_progress = steady_clock::now();
  }
}

std::string Log::entry(std::string_view message) {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  const std::tuple prefix_for{now.tv_sec, now.tv_nsec / 100'000, writer_};
  if (std::exchange(prefix_for_, prefix_for) != prefix_for) {
    std::tm local{};
    std::array<char, 24> time{};
    std::strftime(time.data(), time.size(), "%F %T", ::localtime_r(&now.tv_sec, &local));
    std::snprintf(prefix_.data(), prefix_.size(), "%s.%04ld: %-6d %6d: ", time.data(),
                  now.tv_nsec / 100'000, daemon_ != 0 ? daemon_ : writer_, writer_);
  }
  return prefix_.data() + escaped(message) + '\n';  // A newline would let it forge a second entry.
}

}  // namespace eventloop::detail
