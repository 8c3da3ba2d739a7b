#include "eventloop/events/read_lines_event.hpp"

#include "eventloop/core/event_loop.hpp"
#include "eventloop/support/callback.hpp"

namespace eventloop {

ReadLinesEvent::ReadLinesEvent(std::string path, LineCallback on_line, Callback callback)
    : path_(std::move(path)),
      on_line_(detail::required(std::move(on_line))),
      callback_(std::move(callback)) {}

Next ReadLinesEvent::start() {
  try {
    file_.emplace(path_, [this] {
      if (!active()) close_file();
    });
  } catch (const std::system_error& error) {
    count_ = error;
  }
  return Next::again();
}

Next ReadLinesEvent::tick() {
  if (count_) read_a_piece();
  if (count_) deliver_lines();
  return !count_ || !active() || file_->at_end() ? Next::done() : file_->next(loop().now());
}

void ReadLinesEvent::read_a_piece() {
  try {
    detail::FileReader::Buffer buffer;
    lines_.append(file_->read(buffer));
    if (file_->at_end()) lines_.end_input();
  } catch (const std::system_error& error) {
    count_ = error;
  }
}

// Outside any try block: what on_line_ throws is not an error of the file.
void ReadLinesEvent::deliver_lines() {
  while (active()) {  // on_line_ may cancel us.
    const std::optional<std::string_view> line = lines_.take();
    if (!line) return;
    const std::size_t number = ++count_.value();
    if (lines_.was_cut()) {
      count_ = std::system_error(
          std::make_error_code(std::errc::value_too_large),
          "read " + path_ + ": line " + std::to_string(number) + " is over the limit of 64 MiB");
      return;
    }
    on_line_(*line);
  }
}

void ReadLinesEvent::close_file() {
  if (file_) file_->give_back(lines_.untaken());
  file_.reset();
}

void ReadLinesEvent::trigger() {
  close_file();
  detail::deliver(callback_, std::move(count_));
}

void ReadLinesEvent::cleanup() noexcept {
  close_file();
  detail::release(lines_);
  on_line_ = nullptr;
  callback_ = nullptr;
}

}  // namespace eventloop
