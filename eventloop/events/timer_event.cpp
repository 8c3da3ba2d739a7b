#include "eventloop/events/timer_event.hpp"

#include "eventloop/core/event_loop.hpp"
#include "eventloop/support/callback.hpp"
#include "eventloop/support/text.hpp"

namespace eventloop {

TimerEvent::TimerEvent(Delay delay, std::function<void()> callback)
    : delay_(delay), callback_(detail::required(std::move(callback))) {}

Next TimerEvent::start() {
  deadline_ = detail::after(loop().now(), delay_);
  return Next::at(deadline_);
}

Next TimerEvent::tick() {
  if (loop().now() >= deadline_ && !restarted_) return Next::done();
  restarted_ = false;
  return Next::at(deadline_);  // A tick may come early.
}

void TimerEvent::trigger() {
  callback_();  // Step in here to reach your own code.
}

void TimerEvent::cleanup() noexcept { callback_ = nullptr; }

std::string TimerEvent::describe() const {
  return delay_ == forever ? "timer with no deadline" : "timer " + detail::to_text(delay_);
}

// For a later deadline the loop need not be told now: it ticks us at the old one, and tick() tells
// it then. Even if both have passed by then, we queue up again, behind the timers in between.
bool TimerEvent::restart(Delay delay) {
  if (!active()) return false;
  const TimePoint old_deadline = deadline_;
  delay_ = delay;
  deadline_ = detail::after(loop().now(), delay_);
  restarted_ = true;
  if (deadline_ < old_deadline) wake();
  return true;
}

}  // namespace eventloop
