// Passes workers' lines on to our own stdout and stderr, whole and in order, without waiting for
// whoever reads those: a pager that nobody scrolls must not stop the restarts.
//
//   forwarder.add("web", Stream::Out, lines);  // [web] listening
//   forwarder.flush(loop().now());
//   return forwarder.when_writable();
#pragma once

#include <unistd.h>

#include <set>

#include "eventloop/process/detail/outlet.hpp"
#include "eventloop/process/process_event.hpp"

namespace eventloop::detail {

// Takes each whole line from `lines`, and appends it to `text` as "[name] line\n".
void append_prefixed(std::string& text, std::string_view name, LineBuffer& lines);

class Forwarder {
 public:
  void open();  // Early, while there are still descriptors to be had.

  void add(std::string_view name, Stream stream, LineBuffer& lines);
  void say(std::string_view name, std::string_view text);  // One line on stderr.

  // If the reader of this stream is 1 MiB behind, pauses it until flush() has caught up.
  void hold_back(const std::shared_ptr<ProcessEvent>& process, Stream stream);
  void allow_last_words() { limit_ = far_behind; }  // Or a paused worker could not end politely.
  bool is_far_behind() const { return out_.unsent() + err_.unsent() > far_behind; }

  void flush(TimePoint now);
  bool empty() const { return out_.unsent() + err_.unsent() == 0; }
  Next when_writable() { return out_.when_writable() | err_.when_writable(); }

  // Gives up on each stream that has taken nothing for this long, and says when to look again.
  TimePoint give_up_if_stalled(TimePoint now, Duration patience);

  // For cleanup(). This one waits for the readers, but only for a second.
  void close() noexcept;

  bool reader_has_gone() const { return out_.reader_has_gone() || err_.reader_has_gone(); }
  Result<void> outcome() const;  // Fails if anything was lost.

 private:
  static constexpr std::size_t far_behind = std::size_t{16} << 20U;

  Outlet& outlet_for(Stream stream);
  void write(Stream stream, std::string_view lines);

  Outlet out_{STDOUT_FILENO, "stdout"};
  Outlet err_{STDERR_FILENO, "stderr"};
  std::size_t limit_ = std::size_t{1} << 20U;
  std::map<Stream, std::set<std::shared_ptr<ProcessEvent>>> held_back_;
  pid_t process_ = ::getpid();
};

}  // namespace eventloop::detail
