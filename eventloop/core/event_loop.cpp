#include "eventloop/core/event_loop.hpp"

#include "eventloop/core/poller.hpp"
#include "eventloop/core/trace.hpp"

namespace eventloop {

using namespace std::chrono_literals;
using detail::LoopScope;

EventLoop::EventLoop(Time time)
    : clock_(time),
      timers_(time),
      poller_(std::make_shared<detail::Poller>()),
      trace_(detail::Trace::if_requested(*this)) {}

EventLoop::~EventLoop() {
  if (trace_ && !roster_.empty()) trace_->destroyed_with_events();
  while (!roster_.empty()) {  // A cleanup() may add events.
    for (Event* event : roster_.in_order_added()) {
      event->cancel();
      roster_.make_ready(*event);  // Even one whose trigger() brought us here by calling exit().
    }
    while (roster_.ready_count() > 0) visit(roster_.take_ready());
  }
}

void EventLoop::run() {
  const LoopScope scope{*this, LoopScope::Call::Run};
  while (foreground_events_ > 0 && !quit_requested_) {
    pass(forever);
  }
  quit_requested_ = false;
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
  pass(foreground_events_ > 0 ? max_wait : 0s);
  return foreground_events_ > 0;
}

void EventLoop::wind_down() {
  const LoopScope scope{*this, LoopScope::Call::Add};
  for (Event* event : roster_.in_order_added()) {
    if (event->active() && event->keeps_loop_alive_) event->wind_down();
  }
}

void EventLoop::pass(Duration max_wait) {
  if (trace_) trace_->pass_begins();
  sleep_until_something_can_happen(max_wait);
  // Count first. What is woken from here on waits for the next pass, so nobody can starve the rest.
  for (std::size_t count = roster_.ready_count(); count > 0; --count) {
    visit(roster_.take_ready());
  }
}

void EventLoop::sleep_until_something_can_happen(Duration max_wait) {
  const bool idle = roster_.ready_count() == 0;
  const Duration timeout = idle ? std::min(max_wait, clock_.until(timers_.next())) : 0s;
  if (timeout == forever && poller_->empty()) throw_stuck();
  if (timeout > 0s || !poller_->empty()) sleep(timeout);
  if (timers_.empty()) return;
  for (const TimePoint time = now(); timers_.next() <= time;) {
    for (const auto& alarm : timers_.take_next()) wake(*alarm.event, "its deadline");
  }
}

// The only place where the thread waits. With a timeout of zero it just looks at the descriptors.
void EventLoop::sleep(Duration timeout) {
  const bool jump = is_virtual() && !timers_.empty() && timeout > 0s;
  const std::vector<Event*>& woken = poller_->wait(jump ? 0s : timeout);
  if (jump && woken.empty()) clock_.jump(timeout);
  if (trace_ && timeout > 0s) trace_->slept(!woken.empty(), timers_.next());
  for (Event* event : woken) wake(*event, "a descriptor");
}

void EventLoop::visit(Event& event) {
  try {
    if (event.active()) {
      if (trace_) trace_->ticking(event);
      Next next = event.tick();
      if (trace_) trace_->ticked(event, next);
      if (!next.is_done()) return wait_for(event, next);
      finish(event);
    }
  } catch (...) {
    if (trace_) trace_->threw(event);
    remove(event);
    throw;
  }
  remove(event);
}

void EventLoop::wait_for(Event& event, Next& next) {
  if (!event.active()) return;  // It cancelled itself, and so is ready for removal.
  if (event.stage_ == Event::Stage::Running) event.stage_ = Event::Stage::Waiting;
  const bool always_ready = poller_->watch(event, std::move(next.fds_));
  const bool again = always_ready || next.kind_ != Next::Kind::Wait;
  // Virtual time moves only by jumping to a deadline, so a polling event would stop it for ever.
  if (again && is_virtual()) next |= Next::at(now() + 1ms);
  if (again && !is_virtual()) roster_.make_ready(event);
  timers_.set(event, next.deadline_);
}

void EventLoop::finish(Event& event) {
  if (!event.active()) return;  // It was cancelled during its last tick.
  event.active_ = false;
  if (trace_) trace_->triggering(event);
  event.trigger();
}

// The one place that calls cleanup().
void EventLoop::remove(Event& event) {
  const std::shared_ptr<Event> alive_until_we_return = roster_.remove(event);
  event.active_ = false;
  if (event.keeps_loop_alive_) --foreground_events_;
  timers_.set(event, detail::never);
  poller_->watch(event, {});
  if (trace_) trace_->cleaning_up(event);
  event.cleanup();
  event.loop_ = nullptr;
}

void EventLoop::start(const std::shared_ptr<Event>& added) {
  roster_.add(added);
  Event& event = *added;
  event.loop_ = this;
  event.active_ = true;
  if (event.keeps_loop_alive_) ++foreground_events_;
  try {
    Next next = event.start();
    if (trace_) trace_->added(event, next);
    wait_for(event, next);
  } catch (...) {
    if (trace_) trace_->threw(event);
    remove(event);
    throw;
  }
}

void EventLoop::wake(Event& event, const char* cause) {
  if (trace_) trace_->woken(event, cause);
  roster_.make_ready(event);
}

void EventLoop::throw_stuck() const {
  std::string message = "the loop would sleep for ever: call wake() or cancel() on these events";
  for (const std::string& name : pending()) message += "\n  " + name;
  throw std::logic_error(message);
}

}  // namespace eventloop
