// Sleeping.
// From the library: EventLoop::time_to_wake_up Poller::set_timer

void EventLoop::sleep_until(TimePoint time) {
  if (time == detail::long_ago && poller_->empty()) return;  // No need to ask the kernel.
  if (time == detail::never && poller_->empty()) detail::Mistakes::nothing_can_wake(*this);
  if (trace_) trace_->sleeping(time);
  const std::vector<Event*> woken = is_virtual() ? jump_or_sleep_until(time) : poller_->wait(time);
  if (trace_) trace_->slept(!woken.empty(), timers_->next());
  // Stage 5: wake them.
}

void EventLoop::wait_for(Event& event, const Next& next) {
  if (event.stage_ == Event::Stage::Running) event.stage_ = Event::Stage::Waiting;
  timers_->set(event.alarm_, next.deadline());
  if (next.is_wait() && next.descriptors().empty()) return;
  if (is_virtual()) return tick_in_a_virtual_millisecond(event);
  make_ready(event);
}

std::vector<Event*> Poller::wait(TimePoint deadline) {
  const bool sleeps = deadline > std::chrono::steady_clock::now();
  if (sleeps) set_timer(deadline);
  std::vector<pollfd> list{{timer_.get(), POLLIN, 0}};
  const int count = ::poll(list.data(), list.size(), sleeps ? -1 : 0);
  if (count < 0 && errno != EINTR) throw errno_error("poll");
  return {};
}
