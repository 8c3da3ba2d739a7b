// epoll.
// From the library: Poller::wait Poller::tell_kernel Poller::forget

void EventLoop::wait_for(Event& event, const Next& next) {
  if (event.stage_ == Event::Stage::Running) event.stage_ = Event::Stage::Waiting;
  timers_->set(event.alarm_, next.deadline());
  poller_->watch(event, next.descriptors());
  if (next.is_wait() && !poller_->any_is_always_ready(next.descriptors())) return;
  if (is_virtual()) return tick_in_a_virtual_millisecond(event);
  make_ready(event);
}
