#include "eventloop/support/line_buffer.hpp"

#include <algorithm>

#include "eventloop/support/errors.hpp"

namespace eventloop::detail {

// A CR cannot wait to see whether an LF follows, so it ends its line, and that LF is left out.
void LineBuffer::append_cutting_at_cr(std::string_view piece) {
  if (piece.empty()) return;
  if (last_ != Last::Cr && piece.find('\r') == std::string_view::npos) {
    last_ = piece.ends_with('\n') ? Last::Lf : Last::Text;
    return append(piece);
  }
  std::string text;
  for (const char letter : piece) {
    if (letter != '\r') {
      if (letter != '\n' || last_ != Last::Cr) text += letter;
      last_ = letter == '\n' ? Last::Lf : Last::Text;
    } else if (last_ == Last::Text) {
      text += '\n';
      last_ = Last::Cr;
    }
  }
  append(text);
}

std::optional<std::string_view> LineBuffer::take() {
  // A string keeps its memory, so once a very long line has gone, move to a new one.
  if (queue_.size() > 16 * max_piece) has_held_much_ = true;
  if (has_held_much_ && queue_.size() <= max_piece) {
    const ByteQueue old = std::exchange(queue_, ByteQueue{});
    queue_.append(old.bytes());
    has_held_much_ = false;
  }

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
