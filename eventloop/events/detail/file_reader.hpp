// Reads any kind of file a piece at a time, without waiting for it.
//
//   FileReader file{path};
//   FileReader::Buffer buffer;
//   text += file.read(buffer);  // Possibly nothing.
//   return file.at_end() ? Next::done() : file.next(loop().now());
//
// O_NONBLOCK does nothing for a disk file, and epoll refuses one. What works is RWF_NOWAIT: the
// kernel gives what it has cached, or else starts fetching it and says "not yet".
//
// What can still block:
// - open(), while the kernel looks the path up on a cold disk or a network;
// - a piece from a file system without RWF_NOWAIT. For tmpfs and /proc that is only a copy in
//   memory, but for FUSE and network file systems it can be a real wait;
// - a piece that the kernel has still not fetched after about a second;
// - an inherited pipe or terminal, if another process takes the input between our poll and read.
#pragma once

#include <array>
#include <optional>

#include "eventloop/core/next.hpp"
#include "eventloop/events/detail/standard_input.hpp"
#include "eventloop/support/errors.hpp"

namespace eventloop::detail {

class FileReader {
 public:
  using Buffer = std::array<char, max_piece>;

  // Throws std::system_error, as read() does. standard_input.hpp explains the second argument.
  explicit FileReader(const std::string& path,
                      const std::function<void()>& give_back_if_cancelled = {});

  std::string_view read(Buffer& buffer);
  void give_back(std::string_view unused);  // For the next reader, if this is stdin.
  bool at_end() const { return at_end_; }
  Next next(TimePoint now);  // When to read again.

  // Only a hint: files grow, and those in /proc claim to be empty.
  std::size_t expected_size() const { return expected_size_; }
  bool has_read_expected_size() const { return bytes_read_ > 0 && bytes_read_ == expected_size_; }

 private:
  enum class Kind { Disk, Stream };

  ssize_t read_from_disk(Buffer& buffer);
  ssize_t read_from_stream(Buffer& buffer);

  const std::string& path_;  // The caller's, for error messages.
  Fd fd_;
  std::optional<StandardInput> stdin_;
  std::string given_back_;
  Kind kind_ = Kind::Stream;
  std::size_t expected_size_ = 0;
  std::size_t bytes_read_ = 0;
  int times_not_cached_ = 0;  // In a row.
  bool at_end_ = false;
};

}  // namespace eventloop::detail
