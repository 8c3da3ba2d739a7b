#include "eventloop/events/line_buffer.hpp"

#include <algorithm>

#include "eventloop/events/errors.hpp"

namespace eventloop::detail {

void LineBuffer::append(std::string_view piece) {
  bytes_.erase(0, taken_);
  searched_ -= taken_;
  taken_ = 0;
  bytes_ += piece;
}

std::optional<std::string_view> LineBuffer::take() {
  const std::string_view bytes = bytes_;
  searched_ = std::min(bytes.find('\n', searched_), bytes.size());
  const bool has_newline = searched_ < bytes.size();
  std::string_view line = bytes.substr(taken_, searched_ - taken_);
  if (line.ends_with('\r') && (has_newline || !input_ended_)) line.remove_suffix(1);

  was_cut_ = line.size() > max_line;
  if (was_cut_) {
    taken_ += max_line;
    return line.substr(0, max_line);
  }
  if (!has_newline && (!input_ended_ || line.empty())) return std::nullopt;
  if (has_newline) ++searched_;
  taken_ = searched_;
  return line;
}

}  // namespace eventloop::detail
