// The loop: sleep until some event can make progress, tick those that can, and repeat.
// It belongs to one thread, and shares ownership of each event from add() until cleanup().
//
//   EventLoop loop;
//   loop.add<TimerEvent>(100ms, [] { std::cout << "second\n"; });
//   std::cout << "first\n";
//   loop.run();
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "eventloop/core/event.hpp"
#include "eventloop/core/loop_scope.hpp"
#include "eventloop/core/mistakes.hpp"
#include "eventloop/support/delay.hpp"

namespace eventloop {
namespace detail {
class TimerQueue;
class Trace;
}  // namespace detail

// On virtual time a loop jumps to each deadline instead of sleeping, so a day passes at once.
enum class Time { Real, Virtual };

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
    if constexpr (std::is_convertible_v<E*, Event*>) {  // Else one error is enough.
      if (wind_down_) show_to_wind_down(event);
      start(event);
    }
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
  void quit();

  // Ends in good order: events finish what they have begun, and what is left after the grace is cut
  // off. A second call can only shorten the grace. An Event does the work: events/wind_down.cpp.
  void wind_down(Delay grace = std::chrono::seconds{5});
  bool is_winding_down() const { return wind_down_ != nullptr; }

  // describe() of each event whose work was lost when the last wind-down's grace was up.
  const std::vector<std::string>& unfinished() const { return unfinished_; }

  TimePoint now() const { return is_virtual() ? virtual_now_ : std::chrono::steady_clock::now(); }
  bool is_virtual() const { return time_ == Time::Virtual; }

  // "Why has my program not ended?": describe() of each event that keeps the loop alive.
  std::vector<std::string> pending() const;

  // The innermost loop on this thread that is inside run(), step() or add().
  static EventLoop& current() { return detail::LoopScope::innermost_loop(); }

 private:
  friend class Event;
  friend class detail::LoopScope;
  friend class detail::WindDown;

  // A pass.
  bool is_alive() const;
  void pass(Duration max_wait);
  TimePoint time_to_wake_up(Duration max_wait) const;
  void sleep_until(TimePoint time);
  void wake_due_timers();

  // An event's life.
  void start(const std::shared_ptr<Event>& added);
  void visit(Event& event);
  void wait_for(Event& event, const Next& next);
  void finish(Event& event);
  void remove(Event& event);
  void wake(Event& event, const char* cause);
  void cancel(Event& event);
  void deactivate(Event& event);

  // The queue and the list.
  void make_ready(Event& event);
  Event& take_ready();
  void take_out_of_queue(Event& event);
  void put_in_list(const std::shared_ptr<Event>& event);
  std::shared_ptr<Event> take_out_of_list(Event& event);
  std::vector<Event*> in_order_added() const;

  // Virtual time.
  std::vector<Event*> jump_or_sleep_until(TimePoint time);
  void tick_in_a_virtual_millisecond(Event& event);

  void show_to_wind_down(const std::shared_ptr<Event>& event) {
    changed_.push_back(event);
    wind_down_->wake();
  }

  std::vector<std::shared_ptr<Event>> events_;  // All of them, in no order.
  std::deque<Event*> ready_;                    // Those whose turn is coming, first in first out.
  std::unique_ptr<detail::TimerQueue> timers_;  // Who waits for which deadline.
  std::shared_ptr<detail::Poller> poller_;      // Who waits for which descriptor.

  std::ptrdiff_t background_events_ = 0;  // Active, but not keeping the loop alive.
  std::uint64_t events_added_ = 0;
  bool quit_requested_ = false;
  Time time_;
  TimePoint virtual_now_;

  Event* wind_down_ = nullptr;                   // While there is one.
  std::vector<std::shared_ptr<Event>> changed_;  // Added since its last tick, or keep_loop_alive().
  std::vector<std::string> unfinished_;

  detail::Mistakes mistakes_;
  std::unique_ptr<detail::Trace> trace_;  // Null unless EVENTLOOP_TRACE is on.
};

// Adds to the current loop: the form to use inside a callback.
template <class E, class... Args>
std::shared_ptr<E> add(Args&&... args) {
  return EventLoop::current().add<E>(std::forward<Args>(args)...);
}

}  // namespace eventloop
