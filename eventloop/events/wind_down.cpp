#include "eventloop/events/wind_down.hpp"

#include <algorithm>

#include "eventloop/core/trace.hpp"

namespace eventloop {

void EventLoop::wind_down(Delay grace) {
  mistakes_.check_thread("wind_down()");
  const detail::LoopScope scope{*this, detail::LoopScope::Call::Add};  // Those told may add events.
  const TimePoint deadline = detail::after(now(), grace);
  if (wind_down_) return static_cast<detail::WindDown*>(wind_down_)->end_by(deadline);
  add<detail::WindDown>(deadline)->tell_everyone();
}

namespace detail {

// The loop wakes us whenever an event is added, is removed, or calls keep_loop_alive().
Next WindDown::tick() {
  see_to_changed_events();
  if (!grace_is_up_ && loop().now() >= deadline_) {
    grace_is_up_ = true;
    for (Event* event : loop().in_order_added()) cut(*event);
  }
  if (!others_are_at_work()) {
    for (Event* event : those_not_waited_for()) event->close_last();
  }
  if (!others_are_at_work()) return Next::done();
  return grace_is_up_ ? Next::when_woken() : Next::at(deadline_);
}

Next WindDown::start() {
  loop().wind_down_ = this;
  loop().unfinished_.clear();
  wake();  // There may be nobody to wait for.
  return Next::at(deadline_);
}

void WindDown::trigger() {
  for (Event* event : those_not_waited_for()) event->cancel();
  if (error_) std::rethrow_exception(error_);
}

void WindDown::cleanup() noexcept {
  loop().wind_down_ = nullptr;
  loop().changed_.clear();
}

void WindDown::tell_everyone() {
  for (Event* event : loop().in_order_added()) tell(*event);
}

void WindDown::end_by(TimePoint deadline) {
  deadline_ = std::min(deadline_, deadline);
  wake();
}

// What is added after the grace is cut off too, and its callback hears of that. But a callback that
// always tries again would keep us for ever, so in the end we cancel what it adds.
void WindDown::see_to_changed_events() {
  constexpr int max_late_rounds = 16;
  const std::vector<std::shared_ptr<Event>> changed = std::exchange(loop().changed_, {});
  const auto is_new = [this](const auto& event) {
    return is_waited_for(*event) && !event->is_winding_down_;
  };
  if (grace_is_up_ && std::any_of(changed.begin(), changed.end(), is_new)) ++late_rounds_;
  for (const std::shared_ptr<Event>& event : changed) {
    if (late_rounds_ > max_late_rounds && is_new(event)) event->cancel();
    tell(*event);
    if (grace_is_up_) cut(*event);
  }
}

void WindDown::tell(Event& event) try {
  if (!is_waited_for(event) || event.is_winding_down_) return;
  event.is_winding_down_ = true;
  if (loop().trace_) loop().trace_->winding_down(event);
  event.wind_down();
} catch (...) {
  event.cancel();
  if (!error_) error_ = std::current_exception();
}

void WindDown::cut(Event& event) {
  if (!is_waited_for(event)) return;
  if (loop().trace_) loop().trace_->cutting_off(event);
  if (!event.cut_off()) return;
  loop().unfinished_.push_back(event.describe());
  if (!event.active() && !error_) error_ = std::make_exception_ptr(cut_off_error(event.describe()));
}

bool WindDown::is_waited_for(const Event& event) const {
  return event.active() && event.keeps_loop_alive() && &event != this;
}

bool WindDown::others_are_at_work() const {
  return std::ssize(loop().events_) - loop().background_events_ > 1;
}

// Those that have gone into the background since they were told.
std::vector<Event*> WindDown::those_not_waited_for() const {
  std::vector<Event*> events = loop().in_order_added();
  std::erase_if(events, [](const Event* event) {
    return !event->is_winding_down_ || !event->active() || event->keeps_loop_alive();
  });
  return events;
}

}  // namespace detail
}  // namespace eventloop
