// A daemon's log. Each entry is one line, written whole, so the daemon and its children can share
// the file. After the time come the daemon's pid and then the writer's:
//
//   2027-01-01 15:04:44.7415: 5453     5453: a message
//
// The loop never waits for a reader. What stderr has no room for is kept, and an event sends it.
#pragma once

#include <sys/types.h>

#include <array>
#include <filesystem>
#include <functional>
#include <tuple>

#include "eventloop/core/event_loop.hpp"
#include "eventloop/system/writer.hpp"

namespace eventloop::detail {

class Log {
 public:
  std::filesystem::path path;  // With none, entries go to stderr.
  bool verbose = false;        // They go there as well.

  // Opens the file, or opens it afresh. If that throws, the old one stays in use. Either way, the
  // calling process is the daemon from here on.
  void open();

  // A Fork's own stderr is a pipe to its event. This gives it a way to the daemon's.
  void share_stderr();

  // For the background, where stderr is /dev/null. It gets only the entries that no file has.
  void replace_stderr_with_syslog();

  // While this loop exists, write() does not wait.
  void send_backlog_from(EventLoop& loop);

  void write(std::string_view message) { write(message, verbose); }
  void write(std::string_view message, bool also_to_stderr);

  // Waits for the backlog to go, for as long as the reader takes some of it now and then.
  void finish(Duration patience, const std::function<bool()>& told_to_give_up = nullptr);
  bool has_lost_entries() const { return has_lost_entries_; }

 private:
  class Sender;

  struct Output {
    Writer writer;
    std::size_t entries_missing = 0;  // Since the last that went in.
    bool ends_in_mid_line = false;
  };

  std::string entry(std::string_view message);
  void open_file();
  bool write_to_file(const std::string& line);
  bool write_to_stderr(const std::string& line);
  Result<void> append(Output& output, std::string text);
  void send_backlog();
  std::size_t backlog() const { return file_.writer.unsent() + stderr_.writer.unsent(); }

  Output file_;
  Output stderr_;
  std::shared_ptr<Event> sender_;
  bool use_syslog_ = false;
  bool has_lost_entries_ = false;
  bool has_given_up_ = false;  // On a reader. Nobody waits for it again.
  pid_t daemon_ = 0;
  pid_t writer_ = 0;  // The process that this copy is in.

  // Formatting takes as long as writing, so a burst of entries shares one prefix.
  std::array<char, 80> prefix_{};
  std::tuple<std::time_t, long, pid_t> prefix_for_;
};

}  // namespace eventloop::detail
