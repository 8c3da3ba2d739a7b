// Bytes that arrive at the back and are used up from the front, a part at a time.
//
//   unsent.append("hello");
//   const ssize_t count = ::write(socket.get(), unsent.bytes().data(), unsent.size());
//   if (count > 0) unsent.take(count);
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace eventloop::detail {

class ByteQueue {
 public:
  ByteQueue() = default;
  explicit ByteQueue(std::string bytes) : store_(std::move(bytes)) {}

  void append(std::string_view more) {
    // Erasing moves the rest, so do it rarely, or a large queue would take quadratic time.
    if (taken_ >= size()) store_.erase(0, std::exchange(taken_, 0));
    store_ += more;
  }

  // Both views are valid until append().
  std::string_view bytes() const { return std::string_view{store_}.substr(taken_); }
  std::string_view take(std::size_t count) {
    return {&store_[std::exchange(taken_, taken_ + count)], count};
  }

  std::size_t size() const { return store_.size() - taken_; }
  bool empty() const { return size() == 0; }

 private:
  std::string store_;
  std::size_t taken_ = 0;
};

}  // namespace eventloop::detail
