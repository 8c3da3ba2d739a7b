#include "eventloop/events/read_lines_event.hpp"

#include "eventloop/core/event_loop.hpp"
#include "eventloop/support/callback.hpp"

namespace eventloop {

// Read a chunk, hand over the lines that it completes, and then be done or wait.
Next ReadLinesEvent::tick() {
  const Result<detail::Chunk> chunk = file_->read();
  if (!chunk) return fail(chunk.error());
  input_->append(chunk.value().bytes());
  while (const std::optional<std::string_view> line = input_->take_line()) {
    hand_over(*line);
    if (!active()) return Next::done();  // The callback has cancelled us.
  }
  if (input_->line_is_too_long()) {
    return fail(detail::too_long_a_line(path_ + ": line " + std::to_string(count_.value() + 1)));
  }
  if (!chunk.value().at_end) return file_->when_readable(loop().now());
  if (const std::optional<std::string_view> line = input_->take_last_line()) hand_over(*line);
  return Next::done();
}

ReadLinesEvent::ReadLinesEvent(std::string path, LineCallback on_line, Callback callback)
    : path_(std::move(path)),
      on_line_(detail::required(std::move(on_line))),
      callback_(std::move(callback)) {}

Next ReadLinesEvent::start() {
  file_.emplace(path_);
  input_ = file_->make_buffer();
  return Next::again();
}

void ReadLinesEvent::hand_over(std::string_view line) {
  ++count_.value();
  if (!file_->is_inherited()) return on_line_(line);
  on_line_(std::string{line});  // A copy: another reader of stdin, in a nested loop, would move it.
}

Next ReadLinesEvent::fail(const std::system_error& error) {
  count_ = error;
  return Next::done();
}

void ReadLinesEvent::trigger() {
  file_.reset();  // First, so that the callback has this descriptor to spend on the next file.
  detail::deliver(callback_, std::move(count_));
}

void ReadLinesEvent::cleanup() noexcept {
  file_.reset();
  input_ = nullptr;
  on_line_ = nullptr;
  callback_ = nullptr;
}

}  // namespace eventloop
