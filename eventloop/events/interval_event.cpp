#include "eventloop/events/interval_event.hpp"

#include "eventloop/core/event_loop.hpp"
#include "eventloop/support/callback.hpp"
#include "eventloop/support/text.hpp"

namespace eventloop {

IntervalEvent::IntervalEvent(Delay period, std::function<void()> callback)
    : IntervalEvent(period,
                    [call = detail::required(std::move(callback))](IntervalEvent&) { call(); }) {}

IntervalEvent::IntervalEvent(Delay period, std::function<void(IntervalEvent&)> callback)
    : period_(period), callback_(detail::required(std::move(callback))) {}

Next IntervalEvent::start() {
  beat_ = loop().now();
  return next_beat();
}

Next IntervalEvent::tick() {
  if (loop().now() < beat_) return Next::at(beat_);
  callback_(*this);
  return next_beat();
}

// Reads the clock after the callback has run, or its time would be added to every period.
Next IntervalEvent::next_beat() {
  if (period_ == Duration::zero()) return Next::again();
  const auto missed_beats = (loop().now() - beat_) / period_;
  beat_ = detail::after(beat_ + missed_beats * period_, period_);
  return Next::at(beat_);
}

void IntervalEvent::cleanup() noexcept { callback_ = nullptr; }

std::string IntervalEvent::describe() const { return "every " + detail::to_text(period_); }

}  // namespace eventloop
