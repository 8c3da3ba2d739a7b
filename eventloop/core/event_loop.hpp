// The loop: sleep until some event can make progress, tick those that can, and repeat.
// It belongs to one thread, and shares ownership of each event from add() until cleanup().
//
//   EventLoop loop;
//   loop.add<TimerEvent>(100ms, [] { std::cout << "second\n"; });
//   std::cout << "first\n";
//   loop.run();
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "eventloop/core/event.hpp"
#include "eventloop/core/loop_scope.hpp"
#include "eventloop/core/make_event.hpp"
#include "eventloop/core/roster.hpp"
#include "eventloop/core/timer_queue.hpp"

namespace eventloop {

class EventLoop {
 public:
  explicit EventLoop(Time time = Time::Real);
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;
  ~EventLoop();  // Cancels and cleans up what remains.

  // Makes an E from `args` and starts it. The pointer may be dropped, or kept for ever.
  template <class E, class... Args>
  std::shared_ptr<E> add(Args&&... args) {
    const detail::LoopScope scope{*this, detail::LoopScope::Call::Add};
    std::shared_ptr<E> event = detail::make_event<E>(std::forward<Args>(args)...);
    if constexpr (std::is_convertible_v<E*, Event*>) start(event);  // Else one error is enough.
    return event;
  }

  // Makes passes until nothing keeps the loop alive, or quit(). An exception from an event ends
  // that event and leaves through here; the loop can then run again.
  void run();

  // Calls `main` first, with this loop current. Its locals are gone before any callback runs.
  void run(const std::function<void()>& main);

  // One pass, which sleeps for at most `max_wait`. False once nothing keeps the loop alive.
  bool step(Duration max_wait = forever);

  // Makes run() return after this pass. Called beforehand, it makes the next run() return at once.
  void quit() { quit_requested_ = true; }

  // Calls wind_down() on each event that keeps the loop alive. run() returns as they end.
  void wind_down();

  TimePoint now() const { return clock_.now(); }
  bool is_virtual() const { return clock_.is_virtual(); }

  // now() >= time, without reading the clock when an earlier reading settles it.
  bool has_reached(TimePoint time) const { return clock_.has_reached(time); }

  // "Why has my program not ended?": describe() of each event that keeps the loop alive.
  std::vector<std::string> pending() const { return roster_.pending(); }

  // The innermost loop on this thread that is inside run(), step() or add().
  static EventLoop& current() { return detail::LoopScope::innermost_loop(); }

 private:
  friend class Event;

  void start(const std::shared_ptr<Event>& added);
  void pass(Duration max_wait);
  void sleep_until_something_can_happen(Duration max_wait);
  void sleep(Duration timeout);
  void visit(Event& event);
  void wait_for(Event& event, Next& next);
  void finish(Event& event);
  void remove(Event& event);
  void wake(Event& event, const char* cause);
  [[noreturn]] void throw_stuck() const;

  detail::Clock clock_;
  detail::Roster roster_;                   // All the events, and who is ready.
  detail::TimerQueue timers_;               // Who waits for which deadline.
  std::shared_ptr<detail::Poller> poller_;  // Who waits for which descriptor.
  std::unique_ptr<detail::Trace> trace_;    // Null unless EVENTLOOP_TRACE is on.
  std::int64_t foreground_events_ = 0;      // Those that keep the loop alive.
  bool quit_requested_ = false;
};

// Adds to the current loop: the form to use inside a callback.
template <class E, class... Args>
std::shared_ptr<E> add(Args&&... args) {
  return EventLoop::current().add<E>(std::forward<Args>(args)...);
}

}  // namespace eventloop
