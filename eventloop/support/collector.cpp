#include "eventloop/support/collector.hpp"

#include <algorithm>
#include <utility>

namespace eventloop::detail {
namespace {

constexpr std::size_t block_size = std::size_t{4} << 20U;  // Copied in a millisecond or two.

}  // namespace

void Collector::append(std::string_view piece) {
  size_ += piece.size();
  if (size_ <= std::max(block_size, text_.capacity())) {
    text_ += piece;
    return;
  }
  if (rest_.empty() || rest_.back().size() + piece.size() > block_size) {
    rest_.emplace_back().reserve(block_size);
  }
  rest_.back() += piece;
}

bool Collector::join_some() {
  if (rest_.empty()) return true;
  text_.reserve(size_);
  text_ += rest_.front();
  rest_.pop_front();
  return rest_.empty();
}

std::string Collector::take() {
  while (!rest_.empty()) join_some();
  size_ = 0;
  return std::exchange(text_, {});
}

}  // namespace eventloop::detail
