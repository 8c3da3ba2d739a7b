#include "eventloop/core/loop_scope.hpp"

#include <stdexcept>

namespace eventloop::detail {
namespace {
thread_local const LoopScope* innermost = nullptr;
}

LoopScope::LoopScope(EventLoop& loop, Call call) : loop_(loop), call_(call), outer_(innermost) {
  for (const auto* scope = outer_; call == Call::Run && scope != nullptr; scope = scope->outer_) {
    if (&scope->loop_ != &loop) continue;
    throw std::logic_error(
        "this loop is already running: to wait for something, add an event and carry on in its "
        "callback, or run a second EventLoop here");
  }
  innermost = this;
}

LoopScope::~LoopScope() { innermost = outer_; }

EventLoop& LoopScope::innermost_loop() {
  if (innermost != nullptr) return innermost->loop_;
  throw std::logic_error("no loop is running: outside a callback, write loop.add<...>(...)");
}

int LoopScope::loops_running_around(const EventLoop& loop) {
  int count = 0;
  for (const auto* scope = innermost; scope != nullptr; scope = scope->outer_) {
    if (scope->call_ == Call::Run) count = &scope->loop_ == &loop ? 0 : count + 1;
  }
  return count;
}

void LoopScope::leave_all() { innermost = nullptr; }

}  // namespace eventloop::detail
