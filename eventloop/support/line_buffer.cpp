#include "eventloop/support/line_buffer.hpp"

#include <algorithm>

#include "eventloop/support/errors.hpp"

namespace eventloop::detail {

std::optional<std::string_view> LineBuffer::take() {
  const std::string_view bytes = queue_.bytes();
  searched_ = std::min(bytes.find('\n', searched_), bytes.size());
  const bool has_newline = searched_ < bytes.size();
  std::string_view line = bytes.substr(0, searched_);
  if (line.ends_with('\r') && (has_newline || !input_ended_)) line.remove_suffix(1);

  was_cut_ = line.size() > max_line;
  if (was_cut_) {
    searched_ -= max_line;
    return queue_.take(max_line);
  }
  if (!has_newline && (!input_ended_ || line.empty())) return std::nullopt;
  queue_.take(std::exchange(searched_, 0) + (has_newline ? 1 : 0));
  return line;
}

}  // namespace eventloop::detail
