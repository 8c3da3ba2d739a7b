// Passes workers' lines on to our own stdout and stderr, whole and in order, without waiting for
// whoever reads those: a pager that nobody scrolls must not stop the restarts.
//
//   forwarder.add(Stream::Out, "web", "listening");  // [web] listening
//   return forwarder.write_what_fits(loop().now());
#pragma once

#include <deque>

#include "eventloop/process/process_event.hpp"

namespace eventloop::detail {

// Appends "[name] line\n".
void append_prefixed(std::string& text, std::string_view name, std::string_view line);

class Forwarder {
 public:
  Forwarder();

  void add(Stream stream, std::string_view name, std::string_view line);

  // Says when to call again. What nobody is left to read is dropped.
  Next write_what_fits(TimePoint now);
  void write_the_rest() noexcept;

  bool empty() const { return chunks_.empty(); }
  std::size_t backlog() const { return backlog_; }  // In bytes.

 private:
  struct Chunk {
    int destination;
    std::string lines;
  };

  bool write_a_piece(int poll_timeout);
  void give_up_on(int destination);

  std::deque<Chunk> chunks_;
  std::size_t written_ = 0;  // Of the first chunk.
  std::size_t backlog_ = 0;
  Fd blocked_on_;
  pid_t process_;
};

}  // namespace eventloop::detail
