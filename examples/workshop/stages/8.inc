// Exceptions.
// From the library: EventLoop::visit

void EventLoop::start(const std::shared_ptr<Event>& added) {
  Event& event = *added;
  event.stage_ = Event::Stage::Running;
  put_in_list(added);
  event.loop_ = this;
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
