#include "eventloop/process/worker_lines.hpp"

namespace eventloop::detail {

void append_prefixed(std::string& text, std::string_view name, InputBuffer& lines) {
  const std::string prefix = '[' + std::string{name} + "] ";
  while (const std::optional<std::string_view> line = lines.take_line_or_part()) {
    text += prefix;
    text += *line;
    text += '\n';
  }
}

// A CR cannot wait to see whether an LF follows, so it ends its line, and that LF is left out.
void WorkerLines::append(std::string_view chunk) {
  if (last_ != Last::Cr && chunk.find('\r') == std::string_view::npos) {
    last_ = chunk.ends_with('\n') ? Last::Lf : Last::Text;
    return buffer.append(chunk);
  }
  std::string text;
  for (const char letter : chunk) {
    if (letter != '\r') {
      if (letter != '\n' || last_ != Last::Cr) text += letter;
      last_ = letter == '\n' ? Last::Lf : Last::Text;
    } else if (last_ == Last::Text) {
      text += '\n';
      last_ = Last::Cr;
    }
  }
  buffer.append(text);
}

}  // namespace eventloop::detail
