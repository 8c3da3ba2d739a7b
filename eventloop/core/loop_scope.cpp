#include "eventloop/core/loop_scope.hpp"

#include "eventloop/core/event_loop.hpp"

namespace eventloop::detail {
namespace {
thread_local const LoopScope* innermost = nullptr;
}

LoopScope::LoopScope(EventLoop& loop, Call call) : loop_(loop), call_(call), outer_(innermost) {
  if (call == Call::Add) loop.mistakes_.check_thread("add()");
  if (call == Call::Run) loop.mistakes_.run_begins(loop);
  innermost = this;
}

LoopScope::~LoopScope() {
  innermost = outer_;
  if (call_ == Call::Run) loop_.mistakes_.run_ends(loop_.events_added_);
}

EventLoop& LoopScope::innermost_loop() {
  if (innermost == nullptr) Mistakes::no_current_loop();
  return innermost->loop_;
}

bool LoopScope::is_inside(const EventLoop& loop) {
  for (const LoopScope* scope = innermost; scope != nullptr; scope = scope->outer_) {
    if (&scope->loop_ == &loop) return true;
  }
  return false;
}

int LoopScope::loops_running_around(const EventLoop& loop) {
  int count = 0;
  for (const LoopScope* scope = innermost; scope != nullptr; scope = scope->outer_) {
    if (scope->call_ == Call::Run) count = &scope->loop_ == &loop ? 0 : count + 1;
  }
  return count;
}

void LoopScope::leave_all() { innermost = nullptr; }

}  // namespace eventloop::detail
