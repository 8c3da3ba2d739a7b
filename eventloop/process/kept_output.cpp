#include "eventloop/process/kept_output.hpp"

#include "eventloop/process/worker_lines.hpp"

namespace eventloop::detail {

void KeptOutput::begin_run(const std::string& name, std::size_t order, ProcessEvent& process) {
  process.on_bytes(
      [=, this](Stream stream, std::string_view bytes) { add(name, order, stream, bytes); });
}

void KeptOutput::add(const std::string& name, std::size_t order, Stream stream,
                     std::string_view bytes) {
  if (size_ + bytes.size() > max_collected) {
    overflow_ = too_much_to_collect("unread output of worker " + name,
                                    "read() it as it comes, or use Output::Forward");
    return supervisor_.wake();
  }
  Text& text = texts_[{name, stream}];
  const std::size_t newline = bytes.rfind('\n');
  if (newline != std::string_view::npos) text.whole_lines_end = text.bytes.size() + newline + 1;
  text.order = order;
  text.bytes.append(bytes);
  size_ += bytes.size();
}

void KeptOutput::end_run(const std::string& name) {
  for (const Stream stream : {Stream::Out, Stream::Err}) {
    if (!texts_.contains({name, stream})) continue;
    Text& text = texts_.at({name, stream});
    if (text.whole_lines_end != text.bytes.size()) text.run_ends.push_back(text.bytes.size());
    text.whole_lines_end = text.bytes.size();
  }
}

bool KeptOutput::holds(const std::string& name) const {
  return texts_.contains({name, Stream::Out}) || texts_.contains({name, Stream::Err});
}

std::string KeptOutput::take_bytes(const std::string& name, Stream stream) {
  std::string bytes = std::move(texts_[{name, stream}].bytes);
  texts_.erase({name, stream});
  size_ -= bytes.size();
  return bytes;
}

std::string KeptOutput::take_lines(Stream stream) {
  std::map<std::size_t, std::string> names;
  std::size_t size = 0;
  for (const auto& [source, text] : texts_) {
    if (source.second != stream || text.whole_lines_end == 0) continue;
    names[text.order] = source.first;
    size += text.whole_lines_end;
  }
  std::string all;
  all.reserve(size + size / 4);  // With room for the prefixes.
  for (const auto& [order, name] : names) move_lines(name, stream, all);
  return all;
}

void KeptOutput::move_lines(const std::string& name, Stream stream, std::string& all) {
  Text& text = texts_.at({name, stream});
  const std::string bytes = std::exchange(text.bytes, {});
  std::size_t begin = 0;
  text.run_ends.push_back(std::exchange(text.whole_lines_end, 0));
  for (const std::size_t end : std::exchange(text.run_ends, {})) {
    InputBuffer lines;
    lines.append(std::string_view{bytes}.substr(begin, end - begin));
    if (!lines.empty() && !lines.bytes().ends_with('\n')) lines.append("\n");
    append_prefixed(all, name, lines);
    begin = end;
  }
  size_ -= begin;
  text.bytes.append(std::string_view{bytes}.substr(begin));
  if (begin == bytes.size()) texts_.erase({name, stream});
}

}  // namespace eventloop::detail
