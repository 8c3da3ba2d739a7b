// The loops that this thread is inside, as a chain of local variables on its call stack. That is
// all there is to nesting: an outer loop is frozen because its run() is further up the stack.
//
//   void EventLoop::run() {
//     const LoopScope scope{*this, LoopScope::Call::Run};  // EventLoop::current() is now *this ...
//   }                                                      // ... and now what it was before.
#pragma once

namespace eventloop {
class EventLoop;
}

namespace eventloop::detail {

class LoopScope {
 public:
  enum class Call { Add, Run };

  LoopScope(EventLoop& loop, Call call);  // Throws if the loop cannot take this call now.
  LoopScope(const LoopScope&) = delete;
  LoopScope& operator=(const LoopScope&) = delete;
  ~LoopScope();

  static EventLoop& innermost_loop();
  static bool is_inside(const EventLoop& loop);
  static int loops_running_around(const EventLoop& loop);

  // For a forked child, whose stack is a copy with the parent's loops on it.
  static void leave_all();

 private:
  EventLoop& loop_;
  Call call_;
  const LoopScope* outer_;
};

}  // namespace eventloop::detail
