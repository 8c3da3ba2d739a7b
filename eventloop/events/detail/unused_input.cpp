#include "eventloop/events/detail/unused_input.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <map>

#include "eventloop/support/callback.hpp"

namespace eventloop::detail {

std::shared_ptr<UnusedInput> UnusedInput::of(int descriptor) {
  thread_local std::map<int, std::shared_ptr<UnusedInput>> all;
  std::shared_ptr<UnusedInput>& input = all[descriptor];
  const Owner owner = owner_of(descriptor);
  if (!input || input->owner_ != owner) input = std::make_shared<UnusedInput>();
  input->owner_ = owner;
  return input;
}

LineBuffer& UnusedInput::as_lines() {
  if (text_.size() > 0) lines_.append(text_.take());
  return lines_;
}

Collector& UnusedInput::as_text() {
  if (lines_.untaken().empty()) return text_;
  text_.append(lines_.untaken());
  release(lines_);
  return text_;
}

void UnusedInput::reader_leaves(int descriptor) {
  if (--readers_ > 0 || owner_ != owner_of(descriptor)) return;
  const auto size = static_cast<off_t>(lines_.untaken().size() + text_.size());
  if (size > 0 && ::lseek(descriptor, -size, SEEK_CUR) < 0) return;
  release(lines_);
  release(text_);
}

UnusedInput::Owner UnusedInput::owner_of(int descriptor) {
  struct stat status {};
  ::fstat(descriptor, &status);
  return {status.st_dev, status.st_ino, ::getpid()};
}

}  // namespace eventloop::detail
