#include "eventloop/events/read_file_event.hpp"

#include "eventloop/core/event_loop.hpp"
#include "eventloop/support/callback.hpp"

namespace eventloop {

ReadFileEvent::ReadFileEvent(std::string path, Callback callback)
    : path_(std::move(path)), callback_(detail::required(std::move(callback))) {}

Next ReadFileEvent::start() {
  file_.emplace(path_);
  if (fits(file_->expected_size())) text().expect(file_->expected_size());
  return Next::again();
}

Next ReadFileEvent::tick() {
  if (!error_ && !at_end_) read_a_piece();
  if (error_) return Next::done();
  if (!at_end_) return file_->next(loop().now());
  return text().join_some() ? Next::done() : Next::again();
}

void ReadFileEvent::read_a_piece() {
  const Result<detail::Piece> piece = file_->read();
  if (!piece) {
    error_ = piece.error();
    return;
  }
  text().append(piece.value().bytes());
  at_end_ = fits(text().size()) && piece.value().at_end();
}

// Notes the error if it does not.
bool ReadFileEvent::fits(std::size_t size) {
  if (size <= detail::max_collected) return true;
  error_ = detail::too_much_to_collect(describe(), "use a ReadLinesEvent");
  return false;
}

void ReadFileEvent::trigger() {
  Result<std::string> result = error_ ? Result<std::string>{*error_} : text().take();
  file_.reset();  // First, so that the callback has this descriptor to spend on the next file.
  callback_(std::move(result));
}

void ReadFileEvent::cleanup() noexcept {
  file_.reset();
  callback_ = nullptr;
}

}  // namespace eventloop
