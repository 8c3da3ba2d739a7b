// Reads any kind of file a chunk at a time, without waiting for it.
//
//   FileReader file{path};
//   const Result<Chunk> chunk = file.read();  // Possibly empty.
//   text += chunk.value().bytes();
//   return chunk.value().at_end ? Next::done() : file.when_readable(loop().now());
//
// O_NONBLOCK does nothing for a disk file, and epoll refuses one. What works is RWF_NOWAIT: the
// kernel gives what it has cached, or else starts fetching it and says "not yet".
//
// What can still block:
// - open(), while the kernel looks the path up on a cold disk or a network;
// - a chunk from a file system without RWF_NOWAIT. For tmpfs and /proc that is only a copy in
//   memory, but for overlayfs (as in Docker), FUSE and network file systems it can be a real wait;
// - a chunk that the kernel has still not fetched after about a second;
// - an inherited pipe or terminal, if another process takes the input between our poll and read.
#pragma once

#include <optional>

#include "eventloop/core/next.hpp"
#include "eventloop/support/input_buffer.hpp"
#include "eventloop/system/chunk.hpp"

namespace eventloop::detail {

class FileReader {
 public:
  explicit FileReader(std::string_view path);  // If it cannot be opened, read() says so.

  Result<Chunk> read();
  Next when_readable(TimePoint now);

  // Somewhere to keep what has been read. Readers of stdin share one: see inherited_input.hpp.
  std::shared_ptr<InputBuffer> make_buffer() const;
  bool is_inherited() const { return inherited_.has_value(); }

  // Only a hint: files grow, and those in /proc claim to be empty.
  std::size_t expected_size() const { return expected_size_; }

 private:
  Result<void> open();
  Result<Chunk> read_from_disk();

  std::string path_;
  std::optional<int> inherited_;  // The number, for /dev/stdin or /dev/fd/N.
  Fd fd_;
  bool is_on_disk_ = false;
  std::size_t expected_size_ = 0;
  std::size_t bytes_read_ = 0;
  int times_not_cached_ = 0;  // In a row.
  Result<void> opened_;
};

}  // namespace eventloop::detail
