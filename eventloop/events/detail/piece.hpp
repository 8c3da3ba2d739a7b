// The one place where the library reads a descriptor: up to 64 KiB of what is there now.
//
//   const Result<Piece> piece = Piece::read(pipe, Reading::Plain, "its output");
//   use(piece.value().bytes());  // Empty when there is nothing yet.
//   return piece.value().at_end() ? Next::done() : Next::when_readable(pipe);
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
  AskFirst,  // poll() first, for a pipe or a terminal that is not ours alone.
  Cached,    // Of a disk file, only what is in memory. Not every file system offers this.
};

class Piece {
 public:
  // An error reads "read <name>: <cause>". "Not yet" is no error, and nor is an interruption.
  static Result<Piece> read(const Fd& fd, Reading how, std::string_view name);

  std::string_view bytes() const { return {buffer_->data(), size_}; }
  bool at_end() const { return at_end_; }

 private:
  // Not on the stack, which nested loops would fill, and not shared, for they would overwrite it.
  using Buffer = std::array<char, max_piece>;
  std::unique_ptr<Buffer> buffer_{new Buffer};  // make_unique would first fill it with zeros.
  std::size_t size_ = 0;
  bool at_end_ = false;
};

}  // namespace eventloop::detail
