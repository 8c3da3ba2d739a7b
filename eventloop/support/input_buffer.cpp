#include "eventloop/support/input_buffer.hpp"

#include <algorithm>
#include <utility>

#include "eventloop/support/errors.hpp"
#include "eventloop/support/text.hpp"

namespace eventloop::detail {

void InputBuffer::append(std::string_view chunk) {
  // Erasing moves the rest, so do it rarely, or a large buffer would take quadratic time.
  if (taken_ >= size()) store_.erase(0, std::exchange(taken_, 0));
  store_ += chunk;
}

std::string_view InputBuffer::take(std::size_t count) {
  const std::string_view taken{store_.data() + taken_, count};
  taken_ += count;
  searched_ -= std::min(searched_, count);
  is_at_start_ = false;
  return taken;
}

std::string InputBuffer::take_all() {
  const std::size_t used = taken_;
  take(size());
  taken_ = 0;
  return std::move(std::exchange(store_, {}).erase(0, used));
}

std::optional<std::string_view> InputBuffer::take_line() {
  if (!is_at_start_) return take_whole_line();
  const std::optional<std::string_view> first = take_whole_line();
  return first ? without_byte_order_mark(*first) : first;
}

std::optional<std::string_view> InputBuffer::take_last_line() {
  const std::string_view line = is_at_start_ ? without_byte_order_mark(bytes()) : bytes();
  take(size());
  return line.empty() ? std::nullopt : std::optional{line};
}

std::optional<std::string_view> InputBuffer::take_line_or_part() {
  const std::optional<std::string_view> line = take_whole_line();
  return line || !line_is_too_long() ? line : take(max_line);
}

std::optional<std::string_view> InputBuffer::take_whole_line() {
  searched_ = std::min(bytes().find('\n', searched_), size());
  if (searched_ == size() || line_is_too_long()) {
    trim();
    return std::nullopt;
  }
  std::string_view line = take(searched_ + 1);
  line.remove_suffix(line.ends_with("\r\n") ? 2 : 1);
  return line;
}

// A CR at the end does not count, for it may be the first half of a CRLF.
bool InputBuffer::line_is_too_long() const {
  return searched_ > max_line + 1 || (searched_ > max_line && bytes()[max_line] != '\r');
}

void InputBuffer::trim() {
  if (store_.capacity() <= 4 * size() + 256) return;
  std::string rest{bytes()};
  store_.swap(rest);  // Assigning would keep the old memory.
  taken_ = 0;
}

}  // namespace eventloop::detail
