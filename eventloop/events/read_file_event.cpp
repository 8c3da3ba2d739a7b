#include "eventloop/events/read_file_event.hpp"

#include "eventloop/core/event_loop.hpp"
#include "eventloop/support/callback.hpp"

namespace eventloop {

ReadFileEvent::ReadFileEvent(std::string path, Callback callback)
    : path_(std::move(path)), callback_(detail::required(std::move(callback))) {}

Next ReadFileEvent::start() {
  try {
    file_.emplace(path_);
    check_size(file_->expected_size());
    text_.value().reserve(file_->expected_size());
  } catch (const std::system_error& error) {
    text_ = error;
  }
  return Next::again();
}

Next ReadFileEvent::tick() {
  if (!text_) return Next::done();
  try {
    read_a_piece();
    if (file_->has_read_expected_size()) read_a_piece();  // Most likely the end: save a pass.
  } catch (const std::system_error& error) {
    text_ = error;
    return Next::done();
  }
  return file_->at_end() ? Next::done() : file_->next(loop().now());
}

void ReadFileEvent::read_a_piece() {
  detail::FileReader::Buffer buffer;
  const std::string_view piece = file_->read(buffer);
  check_size(text_.value().size() + piece.size());
  text_.value() += piece;
}

void ReadFileEvent::check_size(std::size_t size) const {
  if (size <= detail::max_collected) return;
  throw detail::too_much_to_collect(describe(), "use a ReadLinesEvent");
}

void ReadFileEvent::trigger() {
  file_.reset();  // First, so that the callback has this descriptor to spend on the next file.
  callback_(std::move(text_));
}

void ReadFileEvent::cleanup() noexcept {
  file_.reset();
  if (text_) detail::release(text_.value());
  callback_ = nullptr;
}

}  // namespace eventloop
