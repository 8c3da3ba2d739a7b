#include "eventloop/process/child_input.hpp"

namespace eventloop::detail {

void ChildInput::open(Fd pipe, const std::string& whose, std::string first_text) {
  if (first_text.empty() && !more_may_come) return;  // The pipe closes here.
  writer_ = Writer{std::move(pipe), "input of " + whose, Sharing::None};
  writer_.adopt(std::move(first_text));
  send();
}

void ChildInput::send() {
  if (!writer_.fd().is_open()) return;
  const bool was_refused = !writer_.flush();
  if (was_refused || (writer_.unsent() == 0 && !more_may_come)) close();
}

Result<void> ChildInput::write(std::string_view text) {
  Result<void> room = writer_.fd().is_open() ? writer_.has_room_for(text.size()) : Result<void>{};
  if (room && writer_.fd().is_open()) {
    writer_.write(text);
  } else {
    refused_ += text.size();
  }
  return room;
}

void ChildInput::close() {
  if (writer_.unsent() > 0) refused_ += writer_.discard();
  writer_.fd().close();
}

}  // namespace eventloop::detail
