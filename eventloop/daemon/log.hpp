// A daemon's log. Each entry is one line and one write(), so the daemon and its children can share
// the file. After the time come the daemon's pid and then the writer's:
//
//   2027-01-01 15:04:44.7415: 5453     5453: a message
#pragma once

#include <sys/types.h>

#include <array>
#include <ctime>
#include <filesystem>
#include <tuple>

#include "eventloop/core/fd.hpp"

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
  void stop_sharing_stderr() { shared_stderr_.close(); }

  // For the background, where stderr is /dev/null. It gets only the entries that no file has.
  void replace_stderr_with_syslog() { use_syslog_ = true; }

  void write(std::string_view message) { write(message, verbose); }
  void write(std::string_view message, bool also_to_stderr);

 private:
  std::string entry(std::string_view message, pid_t writer);
  bool append(const std::string& line, pid_t writer);
  Fd open_file() const;
  void write_to_stderr(const std::string& line) const;

  Fd file_;
  Fd shared_stderr_;
  bool use_syslog_ = false;
  pid_t daemon_ = 0;

  // Formatting takes as long as writing, so a burst of entries shares one prefix.
  std::array<char, 80> prefix_{};
  std::tuple<std::time_t, long, pid_t> prefix_for_;

  std::size_t entries_lost_ = 0;
  bool ends_in_mid_line_ = false;
};

}  // namespace eventloop::detail
