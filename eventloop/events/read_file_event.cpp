#include "eventloop/events/read_file_event.hpp"

#include "eventloop/core/event_loop.hpp"
#include "eventloop/support/callback.hpp"

namespace eventloop {

// Read a chunk, append it, and then be done or wait. A pipe can be waited for. A disk cannot, and
// is asked again shortly, which is why the wait needs the time.
Next ReadFileEvent::tick() {
  if (file_->expected_size() > detail::max_collected) return fail_at_the_limit();
  const Result<detail::Chunk> chunk = file_->read();
  if (!chunk) return fail(chunk.error());
  if (text_->size() + chunk.value().size > detail::max_collected) return fail_at_the_limit();
  text_->append(chunk.value().bytes());
  return chunk.value().at_end ? Next::done() : file_->when_readable(loop().now());
}

ReadFileEvent::ReadFileEvent(std::string path, Callback callback)
    : path_(std::move(path)), callback_(detail::required(std::move(callback))) {}

Next ReadFileEvent::start() {
  file_.emplace(path_);  // If it cannot be opened, the first read() says so.
  text_ = file_->make_buffer();
  // Otherwise the text would be copied each time that it outgrew its memory.
  if (file_->expected_size() <= detail::max_collected) text_->reserve(file_->expected_size());
  return Next::again();
}

void ReadFileEvent::trigger() {
  file_.reset();  // First, so that the callback has this descriptor to spend on the next file.
  callback_(error_ ? Result<std::string>{*error_} : text_->take_all());
}

void ReadFileEvent::cleanup() noexcept {
  file_.reset();
  text_ = nullptr;
  callback_ = nullptr;
}

Next ReadFileEvent::fail(const std::system_error& error) {
  error_ = error;
  return Next::done();
}

Next ReadFileEvent::fail_at_the_limit() {
  return fail(detail::too_much_to_collect(describe(), "use a ReadLinesEvent"));
}

}  // namespace eventloop
