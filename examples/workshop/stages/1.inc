// The ready queue and the pass.
// From the library: EventLoop::pass EventLoop::make_ready EventLoop::take_ready

void EventLoop::run() {
  while (is_alive()) {
    pass(forever);
  }
}

bool EventLoop::is_alive() const { return !events_.empty(); }

void EventLoop::start(const std::shared_ptr<Event>& added) {
  Event& event = *added;
  event.stage_ = Event::Stage::Running;
  put_in_list(added);
  event.loop_ = this;
  event.active_ = true;
  const Next next = event.start();
  if (trace_) trace_->added(event, next);
  wait_for(event, next);
}

void EventLoop::visit(Event& event) {
  if (trace_) trace_->ticking(event);
  const Next next = event.tick();
  if (trace_) trace_->ticked(event, next);
  if (!next.is_done()) return wait_for(event, next);
  remove(event);
}

void EventLoop::wait_for(Event& event, const Next& next) { make_ready(event); }
