// Makes sure that only one copy of a daemon runs, and tells scripts its pid. A kernel lock decides,
// not the number: the lock goes when the process does, so a file left by a crash is harmless.
//
//   PidFile pid_file{"/run/mine.pid"};  // Throws when another process holds it.
//   ...                                 // Its destructor removes the file.
#pragma once

#include <sys/types.h>

#include <filesystem>

#include "eventloop/core/fd.hpp"

namespace eventloop::detail {

class PidFile {
 public:
  // `inherited` is the same file, already locked, when the program has executed itself again.
  explicit PidFile(std::filesystem::path path, Fd inherited = {});
  PidFile(const PidFile&) = delete;
  PidFile& operator=(const PidFile&) = delete;
  ~PidFile();

  void write_our_pid();  // Again after a fork(), which makes the child the owner.
  const Fd& file() const { return file_; }

 private:
  void open_and_lock();
  bool is_still_at_its_path() const;

  std::filesystem::path path_;
  Fd file_;
  pid_t owner_ = 0;
};

}  // namespace eventloop::detail
