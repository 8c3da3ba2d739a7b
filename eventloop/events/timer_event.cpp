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
  // After a restart, queue up again even if due: we were woken in the old deadline's turn.
  const bool out_of_turn = std::exchange(restarted_, false);
  if (out_of_turn || !loop().has_reached(deadline_)) return Next::at(deadline_);
  return Next::done();
}

void TimerEvent::trigger() {
  callback_();  // Step in here to reach your own code.
}

void TimerEvent::cleanup() noexcept { callback_ = nullptr; }

bool TimerEvent::restart(Delay delay) {
  // Reading the clock waits for every memory load before it. So look at this timer only afterwards,
  // and let it be fetched meanwhile: among thousands of timers, that is twice as fast.
  __builtin_prefetch(&deadline_);
  const TimePoint real_time = std::chrono::steady_clock::now();
  if (!active()) return false;
  const TimePoint old_deadline = deadline_;
  delay_ = delay;
  deadline_ = detail::after(loop().is_virtual() ? loop().now() : real_time, delay_);
  restarted_ = true;
  // For a later deadline the loop need not be told: it ticks us early, and tick() tells it then.
  if (deadline_ < old_deadline) wake();
  return true;
}

std::string TimerEvent::describe() const {
  return delay_ == forever ? "timer with no deadline" : "timer " + detail::to_text(delay_);
}

}  // namespace eventloop
