#include "eventloop/core/event_loop.hpp"

#include <algorithm>

#include "eventloop/core/poller.hpp"
#include "eventloop/core/timer_queue.hpp"
#include "eventloop/core/trace.hpp"

namespace eventloop {

using namespace std::chrono_literals;
using detail::LoopScope;

// ---- A pass. On a first reading, skip every line with trace_ or mistakes_.

void EventLoop::run() {
  const LoopScope scope{*this, LoopScope::Call::Run};
  while (is_alive() && !quit_requested_) {
    pass(forever);
  }
  quit_requested_ = false;
}

// A cancelled event does not count as background, so the loop also runs while a cleanup is due.
bool EventLoop::is_alive() const { return std::ssize(events_) > background_events_; }

void EventLoop::pass(Duration max_wait) {
  if (trace_) trace_->pass_begins();
  mistakes_.pass_begins(events_added_);
  sleep_until(time_to_wake_up(max_wait));
  wake_due_timers();
  // Count first. What is woken from here on waits for the next pass, so nobody can starve the rest.
  for (std::size_t count = ready_.size(); count > 0; --count) {
    visit(take_ready());
  }
}

TimePoint EventLoop::time_to_wake_up(Duration max_wait) const {
  if (!ready_.empty() || max_wait <= 0s) return detail::long_ago;
  return std::min(timers_->next(), detail::after(now(), max_wait));
}

// The only place where the thread waits. For a time that has passed it just looks at descriptors.
void EventLoop::sleep_until(TimePoint time) {
  if (time == detail::long_ago && poller_->empty()) return;  // No need to ask the kernel.
  if (time == detail::never && poller_->empty()) detail::Mistakes::nothing_can_wake(*this);
  if (trace_) trace_->sleeping(time);
  const std::vector<Event*> woken = is_virtual() ? jump_or_sleep_until(time) : poller_->wait(time);
  if (trace_) trace_->slept(!woken.empty(), timers_->next());
  for (Event* event : woken) wake(*event, "a descriptor");
}

void EventLoop::wake_due_timers() {
  if (timers_->empty()) return;
  const TimePoint time = now();
  while (timers_->next() <= time) {
    for (Event* event : timers_->take_next()) wake(*event, "its deadline");
  }
}

// ---- An event's life. event.hpp has a drawing of its stages.

void EventLoop::start(const std::shared_ptr<Event>& added) {
  Event& event = *added;
  event.stage_ = Event::Stage::Running;
  put_in_list(added);
  event.loop_ = this;
  event.active_ = true;
  if (!event.keeps_loop_alive_) ++background_events_;
  try {
    const Next next = event.start();
    if (trace_) trace_->added(event, next);
    wait_for(event, next);
  } catch (...) {
    if (trace_) trace_->threw(event);
    remove(event);
    throw;
  }
}

void EventLoop::visit(Event& event) {
  if (!event.active()) return remove(event);  // It was cancelled.
  try {
    if (trace_) trace_->ticking(event);
    const Next next = event.tick();
    if (trace_) trace_->ticked(event, next);
    if (!next.is_done()) return wait_for(event, next);
    finish(event);
  } catch (...) {
    if (trace_) trace_->threw(event);
    remove(event);
    throw;
  }
  remove(event);
}

void EventLoop::wait_for(Event& event, const Next& next) {
  if (!event.active()) return;  // It cancelled itself, and is in the queue to be removed.
  if (event.stage_ == Event::Stage::Running) event.stage_ = Event::Stage::Waiting;
  timers_->set(event.alarm_, next.deadline());
  poller_->watch(event, next.descriptors());
  if (next.is_wait() && !poller_->any_is_always_ready(next.descriptors())) return;
  if (is_virtual()) return tick_in_a_virtual_millisecond(event);
  make_ready(event);
}

void EventLoop::finish(Event& event) {
  if (!event.active()) return;  // It was cancelled during its last tick.
  deactivate(event);
  if (trace_) trace_->triggering(event);
  event.trigger();
}

// The one place that calls cleanup().
void EventLoop::remove(Event& event) {
  if (wind_down_) wind_down_->wake();  // It waits for the others to end.
  const std::shared_ptr<Event> alive_until_we_return = take_out_of_list(event);
  deactivate(event);
  if (event.stage_ == Event::Stage::Ready) take_out_of_queue(event);
  event.stage_ = Event::Stage::Removed;
  timers_->set(event.alarm_, detail::never);
  poller_->unwatch(event);
  if (trace_) trace_->cleaning_up(event);
  event.cleanup();
  event.loop_ = nullptr;
}

void EventLoop::wake(Event& event, const char* cause) {
  if (trace_) trace_->woken(event, cause);
  make_ready(event);
}

// Only a flag and a place in the queue. Cleaning up here would destroy a callback that is still
// running, whenever an event cancels itself.
void EventLoop::cancel(Event& event) {
  if (trace_) trace_->cancelled(event);
  deactivate(event);
  make_ready(event);
}

void EventLoop::deactivate(Event& event) {
  if (event.active_ && !event.keeps_loop_alive_) --background_events_;
  event.active_ = false;
}

// ---- The queue and the list.

void EventLoop::make_ready(Event& event) {
  if (event.stage_ == Event::Stage::Ready) return;
  event.stage_ = Event::Stage::Ready;
  ready_.push_back(&event);
}

Event& EventLoop::take_ready() {
  Event& event = *ready_.front();
  ready_.pop_front();
  event.stage_ = Event::Stage::Running;
  return event;
}

// For an event that woke itself and then ended. That was in this very turn, so look from the back.
void EventLoop::take_out_of_queue(Event& event) {
  auto place = ready_.end() - 1;
  while (*place != &event) --place;
  ready_.erase(place);
}

void EventLoop::put_in_list(const std::shared_ptr<Event>& event) {
  event->number_ = ++events_added_;
  event->index_ = static_cast<std::uint32_t>(events_.size());
  events_.push_back(event);
}

// The last event fills the gap, so that no other has to move.
std::shared_ptr<Event> EventLoop::take_out_of_list(Event& event) {
  events_.back()->index_ = event.index_;
  std::swap(events_[event.index_], events_.back());
  std::shared_ptr<Event> taken = std::move(events_.back());
  events_.pop_back();
  return taken;
}

std::vector<Event*> EventLoop::in_order_added() const {
  std::vector<Event*> all;
  all.reserve(events_.size());
  for (const std::shared_ptr<Event>& event : events_) all.push_back(event.get());
  std::sort(all.begin(), all.end(), [](Event* a, Event* b) { return a->number_ < b->number_; });
  return all;
}

// ---- The rest of what users call.

// The timer queue may serve deadlines within 1 ms by one wake-up. On virtual time those are free.
EventLoop::EventLoop(Time time)
    : timers_(std::make_unique<detail::TimerQueue>(time == Time::Virtual ? 1ns : 1ms)),
      poller_(std::make_shared<detail::Poller>()),
      time_(time),
      trace_(detail::Trace::if_requested(*this)) {}

EventLoop::~EventLoop() {
  mistakes_.check_destruction(*this, in_order_added());
  if (trace_ && !events_.empty()) trace_->destroyed_with_events();
  while (!events_.empty()) {  // A cleanup() may add events.
    for (Event* event : in_order_added()) {
      event->cancel();
      make_ready(*event);  // Even one whose trigger() brought us here by calling exit().
    }
    while (!ready_.empty()) remove(take_ready());
  }
}

void EventLoop::run(const std::function<void()>& main) {
  {
    const LoopScope scope{*this, LoopScope::Call::Run};
    main();
  }
  run();
}

bool EventLoop::step(Duration max_wait) {
  const LoopScope scope{*this, LoopScope::Call::Run};
  pass(is_alive() ? max_wait : 0s);
  return is_alive();
}

void EventLoop::quit() {
  mistakes_.check_thread("quit()");
  quit_requested_ = true;
}

std::vector<std::string> EventLoop::pending() const {
  std::vector<std::string> names;
  for (const Event* event : in_order_added()) {
    const bool is_at_work = event->active() && event->keeps_loop_alive_ && event != wind_down_;
    if (is_at_work) names.push_back(event->describe());
  }
  return names;
}

// ---- Virtual time.

std::vector<Event*> EventLoop::jump_or_sleep_until(TimePoint time) {
  const Duration length = std::max(time, virtual_now_) - virtual_now_;
  // With no deadline to jump to, only the real world can bring something about.
  if (timers_->empty()) {
    return poller_->wait(detail::after(std::chrono::steady_clock::now(), length));
  }
  std::vector<Event*> woken = poller_->wait(detail::long_ago);
  if (woken.empty()) virtual_now_ += length;
  return woken;
}

// The clock moves only by jumping to a deadline, so an event that is ready in every pass would stop
// it for ever.
void EventLoop::tick_in_a_virtual_millisecond(Event& event) {
  timers_->set(event.alarm_, std::min(event.alarm_.deadline, virtual_now_ + 1ms));
}

}  // namespace eventloop
