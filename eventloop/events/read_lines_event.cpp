#include "eventloop/events/read_lines_event.hpp"

#include "eventloop/core/event_loop.hpp"
#include "eventloop/support/callback.hpp"
#include "eventloop/support/text.hpp"

namespace eventloop {

ReadLinesEvent::ReadLinesEvent(std::string path, LineCallback on_line, Callback callback)
    : path_(std::move(path)),
      on_line_(detail::required(std::move(on_line))),
      callback_(std::move(callback)) {}

Next ReadLinesEvent::start() {
  file_.emplace(path_);
  return Next::again();
}

Next ReadLinesEvent::tick() {
  const Result<detail::Piece> piece = file_->read();
  if (!piece) {
    count_ = piece.error();
    return Next::done();
  }
  detail::LineBuffer& lines = file_->unused().as_lines();
  lines.append(piece.value().bytes());
  deliver(lines);
  if (!count_ || !active()) return Next::done();
  if (!piece.value().at_end()) return file_->next(loop().now());

  // The last line may have no newline. It is taken aside, because a terminal can go on after an
  // end.
  detail::LineBuffer rest = std::exchange(lines, {});
  rest.end_input();
  if (count_.value() > 0 || !detail::without_byte_order_mark(rest.untaken()).empty()) deliver(rest);
  return Next::done();
}

void ReadLinesEvent::deliver(detail::LineBuffer& lines) {
  std::string copy;
  while (active()) {  // on_line_ may cancel us.
    std::optional<std::string_view> line = lines.take();
    if (!line) return;
    const std::size_t number = ++count_.value();
    if (lines.was_cut()) {
      count_ = std::system_error(
          std::make_error_code(std::errc::value_too_large),
          "read " + path_ + ": line " + std::to_string(number) + " is over the limit of 64 MiB");
      return;
    }
    if (number == 1) line = detail::without_byte_order_mark(*line);
    // on_line_ may run a nested loop, whose reader of the same input would move the line.
    if (file_->is_shared()) line = copy.assign(*line);
    on_line_(*line);
  }
}

void ReadLinesEvent::trigger() {
  file_.reset();
  detail::deliver(callback_, std::move(count_));
}

void ReadLinesEvent::cleanup() noexcept {
  file_.reset();
  on_line_ = nullptr;
  callback_ = nullptr;
}

}  // namespace eventloop
