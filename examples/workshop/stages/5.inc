// Descriptors.
// From the library: EventLoop::sleep_until Poller::watch Poller::unwatch

void EventLoop::wait_for(Event& event, const Next& next) {
  if (event.stage_ == Event::Stage::Running) event.stage_ = Event::Stage::Waiting;
  timers_->set(event.alarm_, next.deadline());
  poller_->watch(event, next.descriptors());
  if (next.is_wait()) return;
  if (is_virtual()) return tick_in_a_virtual_millisecond(event);
  make_ready(event);
}

void EventLoop::remove(Event& event) {
  if (wind_down_) wind_down_->wake();  // It waits for the others to end.
  const std::shared_ptr<Event> alive_until_we_return = take_out_of_list(event);
  deactivate(event);
  event.stage_ = Event::Stage::Removed;
  timers_->set(event.alarm_, detail::never);
  poller_->unwatch(event);
  if (trace_) trace_->cleaning_up(event);
  event.cleanup();
  event.loop_ = nullptr;
}

std::vector<Event*> Poller::wait(TimePoint deadline) {
  const bool sleeps = deadline > std::chrono::steady_clock::now();
  if (sleeps) set_timer(deadline);
  std::vector<pollfd> list;
  for (int number = 0; number < std::ssize(watches_); ++number) {
    const auto wanted = static_cast<short>(watch_of(number).wanted);
    if (wanted != 0) list.push_back({number, wanted, 0});
  }
  const int count = ::poll(list.data(), list.size(), sleeps ? -1 : 0);
  if (count < 0 && errno != EINTR) throw errno_error("poll");
  std::vector<Event*> woken;
  for (const pollfd& entry : list) {
    Event* const event = watch_of(entry.fd).event;
    if (entry.revents != 0 && event != nullptr) woken.push_back(event);
  }
  return woken;
}
