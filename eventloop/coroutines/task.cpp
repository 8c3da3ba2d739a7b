#include "eventloop/coroutines/task.hpp"

namespace eventloop::detail {
namespace {
// A destructor cannot be given an argument, so this is how a Connection learns why it is going.
thread_local int frames_being_cancelled = 0;
}  // namespace

Frame::NextAwaiter Frame::await_transform(Next next, Place at) {
  place = at;
  stack->wait = next.is_done() ? Next::again() : std::move(next);  // Only co_return ends a task.
  return {{}, *this};
}

void Frame::NextAwaiter::await_resume() const {
  if (frame.stack->is_cut_off) {
    throw cut_off_error(std::string{"a task, in "} + frame.place.function);
  }
}

void Frame::push_onto(CallStack& call_stack) {
  if (stack != nullptr) task_was_used_up();
  stack = &call_stack;
  caller = call_stack.innermost;
  call_stack.innermost = this;
}

void Frame::destroy() {
  if (handle.done()) return handle.destroy();
  if (stack == nullptr && !is_cancelling()) task_was_never_awaited(place);
  ++frames_being_cancelled;
  handle.destroy();
  --frames_being_cancelled;
}

bool Frame::is_cancelling() { return frames_being_cancelled > 0; }

}  // namespace eventloop::detail
