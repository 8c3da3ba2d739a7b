// Exceptions.
// From the library: EventLoop::visit

void EventLoop::start(const std::shared_ptr<Event>& added) {
  put_in_list(added);
  Event& event = *added;
  event.loop_ = this;
  event.stage_ = Event::Stage::Running;
  event.active_ = true;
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
