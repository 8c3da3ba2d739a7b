// The one place where the library reads a descriptor without waiting: up to 64 KiB of what is
// there.
//
//   const Result<Chunk> chunk = read_chunk(pipe, Reading::Plain, "its output");
//   use(chunk.value().bytes());  // Empty when there is nothing yet.
//   return chunk.value().at_end ? Next::done() : Next::when_readable(pipe);
#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "eventloop/core/fd.hpp"
#include "eventloop/support/errors.hpp"
#include "eventloop/support/result.hpp"

namespace eventloop::detail {

// How to keep a read from waiting. Setting O_NONBLOCK is not among them: that flag is shared with
// every program that has the same file open, such as the shell.
enum class Reading {
  Plain,     // It has O_NONBLOCK already, or the caller means to wait.
  Socket,    // A socket takes a flag for the one call.
  AskFirst,  // poll() first, for a pipe that is not ours alone.
  Terminal,  // The same. It gives EIO once its other side has closed, and we take that as the end.
  Cached,    // Of a disk file, only what is in memory. Not every file system offers this.
};

struct Chunk {
  std::string_view bytes() const { return {buffer->data(), size}; }

  // Not on the stack, which nested loops would fill, and not shared, for they would overwrite it.
  using Buffer = std::array<char, max_chunk>;
  std::unique_ptr<Buffer> buffer{new Buffer};  // make_unique would first fill it with zeros.
  std::size_t size = 0;
  bool at_end = false;
};

// An error reads "read <name>: <cause>". "Not yet" is no error, and nor is an interruption.
Result<Chunk> read_chunk(const Fd& fd, Reading how, std::string_view name);

// How many bytes have arrived and not been read, or 0 if the kernel cannot tell.
std::size_t bytes_waiting(const Fd& fd);

}  // namespace eventloop::detail
