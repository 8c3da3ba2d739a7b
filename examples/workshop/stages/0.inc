// What a learner begins with.
// Leave out: TimerQueue::insert TimerQueue::erase TimerQueue::group_of

void EventLoop::run() {
  // Stage 1: make passes for as long as the loop is alive.
  // Stage 9: be the current loop meanwhile, and heed quit().
}

bool EventLoop::is_alive() const {
  // Stage 1: is any event left?
  // Stage 9: background events do not count.
  return false;
}

void EventLoop::pass(Duration max_wait) {
  if (trace_) trace_->pass_begins();
  mistakes_.pass_begins(events_added_);
  sleep_until(time_to_wake_up(max_wait));
  wake_due_timers();
  // Stage 1: visit each event that is ready now.
}

TimePoint EventLoop::time_to_wake_up(Duration max_wait) const {
  // Stage 4: until when may this pass sleep?
  return detail::long_ago;
}

void EventLoop::sleep_until(TimePoint time) {
  if (time == detail::long_ago && poller_->empty()) return;  // No need to ask the kernel.
  // Stage 4: refuse to sleep for ever.
  if (trace_) trace_->sleeping(time);
  const std::vector<Event*> woken;  // Stage 4: sleep here, and find out who was woken.
  if (trace_) trace_->slept(!woken.empty(), timers_->next());
  // Stage 5: wake them.
}

void EventLoop::wake_due_timers() {
  // Stage 3: wake each event whose deadline has come.
}

void EventLoop::start(const std::shared_ptr<Event>& added) {
  Event& event = *added;
  event.stage_ = Event::Stage::Running;
  // Stage 1: make it one of ours.
  // Stage 9: count it, if it is a background event.
  // Stage 8: whatever follows may throw.
  const Next next = Next::again();  // Stage 1: ask the event instead.
  if (trace_) trace_->added(event, next);
  // Stage 1: act on its answer.
}

void EventLoop::visit(Event& event) {
  // Stage 7: it may have been cancelled.
  // Stage 8: whatever follows may throw.
  if (trace_) trace_->ticking(event);
  const Next next = Next::again();  // Stage 1: ask the event instead.
  if (trace_) trace_->ticked(event, next);
  // Stages 1 and 2: act on its answer.
}

void EventLoop::wait_for(Event& event, const Next& next) {
  // Stage 1: give it another turn, whatever it waits for.
  // Stages 3, 5 and 6: let it wait instead.
  // Stage 7: it may have cancelled itself.
}

void EventLoop::finish(Event& event) {
  // Stage 7: it may have cancelled itself.
  // Stage 2: it is no longer active ...
  if (trace_) trace_->triggering(event);
  // ... and its callback is due.
}

void EventLoop::remove(Event& event) {
  if (wind_down_) wind_down_->wake();  // It waits for the others to end.
  // Stage 7: it may be in the queue.
  // Stage 2: note that it is over.
  // Stages 3 and 5: nothing else may point at it any more.
  if (trace_) trace_->cleaning_up(event);
  // Stage 2: clean it up.
  take_out_of_list(event);
}

void EventLoop::cancel(Event& event) {
  if (trace_) trace_->cancelled(event);
  // Stage 7.
}

void EventLoop::deactivate(Event& event) {
  // Stage 9: it may be a background event.
  // Stage 2: active() is false from now on.
}

void EventLoop::make_ready(Event& event) {
  // Stage 1: put it at the back of the queue, unless it is in the queue already.
}

Event& EventLoop::take_ready() {
  // Stage 1: take the event at the front of the queue, which is now running.
  throw std::logic_error("take_ready() is not written yet");
}

void EventLoop::take_out_of_queue(Event& event) {
  // Stage 7.
}

void EventLoop::quit() {
  mistakes_.check_thread("quit()");
  // Stage 9.
}

TimerQueue::TimerQueue(Duration /*group_width*/) {}

void TimerQueue::set(Alarm& alarm, TimePoint deadline) {
  // Stage 3: alarm.deadline is the old deadline, and alarm.event is whose it is.
}

bool TimerQueue::empty() const {
  // Stage 3.
  return true;
}

TimePoint TimerQueue::next() const {
  // Stage 3.
  return never;
}

std::vector<Event*> TimerQueue::take_next() {
  // Stage 3: one event at a time is enough.
  return {};
}

std::vector<Event*> Poller::wait(TimePoint deadline) {
  // Stage 4: sleep in poll(), on timer_ alone.
  // Stage 5: on every watched descriptor too.
  // Stage 6: in epoll_wait() instead.
  return {};
}

void Poller::set_timer(TimePoint deadline) {
  // Stage 4: make timer_ readable at the deadline, and not before.
}

void Poller::watch(Event& event, const std::vector<Next::Descriptor>& waits) {
  // Stage 5.
}

void Poller::unwatch(const Event& event) {
  // Stage 5.
}

void Poller::tell_kernel(int number) {
  Watch& watch = watch_of(number);
  if (watch.wanted == 0) return forget(number);
  // Stage 6: bring the kernel's list into line with watch.wanted.
}

void Poller::forget(int number) noexcept {
  Watch& watch = watch_of(number);
  // Stage 6: take it off the kernel's list too.
  if (watch.event != nullptr) --watched_count_;
  watch = Watch{};
}
