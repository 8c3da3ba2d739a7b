// Back-pressure. A peer that asks and never reads the answers would fill our memory, so a stream
// stops reading while too many of its replies are unsent.
//
// The largest reply does not count. If one large write stopped us from reading, an echo server at
// the other end would soon stop too, and each would wait for the other.
//
//   replies.add(size);    // The input callback has written this much.
//   replies.sent(count);  // The kernel has taken this much.
//   if (!replies.are_piling_up()) read_more();
#pragma once

#include <algorithm>
#include <cstddef>

namespace eventloop::detail {

class ReplyLimit {
 public:
  void add(std::size_t size) {
    unsent_ += size;
    largest_ = std::max(largest_, size);
  }

  // We do not know whether these bytes were replies, and take it that they were.
  void sent(std::size_t count) {
    unsent_ -= std::min(unsent_, count);
    largest_ = std::min(largest_, unsent_);
  }

  bool are_piling_up() const { return unsent_ - largest_ > limit; }

 private:
  static constexpr std::size_t limit = std::size_t{1} << 20U;  // 1 MiB.

  std::size_t unsent_ = 0;
  std::size_t largest_ = 0;
};

}  // namespace eventloop::detail
