// Reads any kind of file a piece at a time, without waiting for it.
//
//   FileReader file{path};
//   const Result<Piece> piece = file.read();  // Possibly empty.
//   text += piece.value().bytes();
//   return piece.value().at_end() ? Next::done() : file.next(loop().now());
//
// O_NONBLOCK does nothing for a disk file, and epoll refuses one. What works is RWF_NOWAIT: the
// kernel gives what it has cached, or else starts fetching it and says "not yet".
//
// What can still block:
// - open(), while the kernel looks the path up on a cold disk or a network;
// - a piece from a file system without RWF_NOWAIT. For tmpfs and /proc that is only a copy in
//   memory, but for overlayfs (as in Docker), FUSE and network file systems it can be a real wait;
// - a piece that the kernel has still not fetched after about a second;
// - an inherited pipe or terminal, if another process takes the input between our poll and read.
#pragma once

#include <optional>

#include "eventloop/core/next.hpp"
#include "eventloop/events/detail/piece.hpp"
#include "eventloop/events/detail/unused_input.hpp"

namespace eventloop::detail {

class FileReader {
 public:
  explicit FileReader(const std::string& path);  // Which must outlive this. read() has any error.
  FileReader(const FileReader&) = delete;
  FileReader& operator=(const FileReader&) = delete;
  ~FileReader();

  Result<Piece> read();
  Next next(TimePoint now);  // When to read again.

  // Where to keep what has been read until it is used. Other readers may share it.
  UnusedInput& unused() { return shared_ ? *shared_ : own_; }
  bool is_shared() const { return shared_ != nullptr; }

  // Only a hint: files grow, and those in /proc claim to be empty.
  std::size_t expected_size() const { return expected_size_; }

 private:
  enum class Kind { NotOpenYet, Disk, Stream };

  Result<void> open();
  Result<Piece> read_from_disk();

  const std::string& path_;
  Fd fd_;
  Kind kind_ = Kind::NotOpenYet;
  std::size_t expected_size_ = 0;
  std::size_t bytes_read_ = 0;
  int times_not_cached_ = 0;  // In a row.
  UnusedInput own_;
  std::shared_ptr<UnusedInput> shared_;
  Result<void> opened_;
};

}  // namespace eventloop::detail
