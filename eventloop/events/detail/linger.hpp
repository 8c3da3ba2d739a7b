// Closes a socket so that the other side gets all that was written. A plain close() may not: if
// input is unread, or more arrives, the kernel resets the connection and drops what it still holds.
// So we read on, throwing it away, until the other side has acknowledged our last byte.
//
//   Result<Next> next = linger.tick(writer, loop().now());  // After each flush(), until done.
#pragma once

#include <optional>

#include "eventloop/events/detail/writer.hpp"

namespace eventloop::detail {

class Linger {
 public:
  static bool is_needed(Writer& writer, bool input_ended);

  Result<Next> tick(Writer& writer, TimePoint now);
  std::size_t discarded() const { return discarded_; }  // Bytes of input.

 private:
  std::size_t discarded_ = 0;
  std::optional<TimePoint> shut_at_;       // When our last byte had gone to the kernel.
  TimePoint quiet_at_ = TimePoint::min();  // When the other side can be taken to have finished.
};

}  // namespace eventloop::detail
