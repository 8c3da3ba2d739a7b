// Deadlines.
// From the library: EventLoop::wake_due_timers

void EventLoop::wait_for(Event& event, const Next& next) {
  if (event.stage_ == Event::Stage::Running) event.stage_ = Event::Stage::Waiting;
  timers_->set(event.alarm_, next.deadline());
  if (next.is_wait() && next.descriptors().empty()) return;
  make_ready(event);
}

void EventLoop::remove(Event& event) {
  if (wind_down_) wind_down_->wake();  // It waits for the others to end.
  const std::shared_ptr<Event> alive_until_we_return = take_out_of_list(event);
  deactivate(event);
  event.stage_ = Event::Stage::Removed;
  timers_->set(event.alarm_, detail::never);
  if (trace_) trace_->cleaning_up(event);
  event.cleanup();
  event.loop_ = nullptr;
}

void TimerQueue::set(Alarm& alarm, TimePoint deadline) {
  if (deadline == alarm.deadline) return;
  const std::uint64_t number = alarm.event->serial_number();
  alarms_.erase(Key{alarm.deadline, number});
  alarm.deadline = deadline;
  if (deadline != never) alarms_[Key{deadline, number}] = &alarm;
}

bool TimerQueue::empty() const { return alarms_.empty(); }

TimePoint TimerQueue::next() const {
  if (alarms_.empty()) return never;
  return alarms_.begin()->second->deadline;
}

std::vector<Event*> TimerQueue::take_next() {
  Alarm& first = *alarms_.begin()->second;
  alarms_.erase(alarms_.begin());
  first.deadline = never;
  return {first.event};
}
