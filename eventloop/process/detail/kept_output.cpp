#include "eventloop/process/detail/kept_output.hpp"

#include "eventloop/process/detail/forwarder.hpp"

namespace eventloop::detail {

void KeptOutput::append(std::string_view bytes) {
  const std::size_t newline = bytes.rfind('\n');
  if (newline != std::string_view::npos) whole_lines_end_ = size() + newline + 1;
  bytes_ += bytes;
}

void KeptOutput::end_run() {
  if (whole_lines_end_ != size()) run_ends_.push_back(size());
  whole_lines_end_ = size();
}

std::string KeptOutput::take_bytes() { return std::exchange(*this, {}).bytes_; }

std::string KeptOutput::take_lines(std::string_view name) {
  std::string text;
  std::size_t begin = 0;
  run_ends_.push_back(whole_lines_end_);
  for (const std::size_t end : std::exchange(run_ends_, {})) {
    LineBuffer lines;
    lines.append(std::string_view{bytes_}.substr(begin, end - begin));
    lines.end_input();
    while (const auto line = lines.take()) append_prefixed(text, name, *line);
    begin = end;
  }
  bytes_.erase(0, std::exchange(whole_lines_end_, 0));
  return text;
}

}  // namespace eventloop::detail
