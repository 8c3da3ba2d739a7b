// Ends a Writer's work so that the other side gets all that was written. For a socket, a plain
// close() may not: if input is unread, or more arrives, the kernel resets the connection and drops
// what it still holds. So we send a FIN, and read on until the other side has our last byte and is
// quiet.
//
//   closer.note_input(chunk, loop().now());                 // After each read, while it is open.
//   Result<Next> next = closer.tick(writer, loop().now());  // To close: after each flush(), until
//   done.
#pragma once

#include <optional>

#include "eventloop/system/chunk.hpp"
#include "eventloop/system/writer.hpp"

namespace eventloop::detail {

class Closer {
 public:
  void note_activity(TimePoint now);  // As when it was opened.
  void note_input(const Chunk& chunk, TimePoint now);
  Result<Next> tick(Writer& writer, TimePoint now);

  // How many bytes the other side has not taken: ours, and those that TCP has had no room to send.
  static std::size_t left_to_send(Writer& writer);

  // The same, and those that TCP has sent but has not had acknowledged.
  std::size_t unconfirmed(Writer& writer) const;

  // For an end that cuts an answer short. A TCP peer will get a reset in place of a FIN, and so
  // will not take part of the answer for the whole.
  static void reset_at_close(Writer& writer);

 private:
  TimePoint quiet_at_ = long_ago;  // If no more comes by then, the other side has finished.
  std::optional<TimePoint> fin_sent_at_;
  bool input_has_ended_ = false;
};

}  // namespace eventloop::detail
