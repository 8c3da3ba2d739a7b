// trigger() and cleanup().

void EventLoop::visit(Event& event) {
  if (trace_) trace_->ticking(event);
  const Next next = event.tick();
  if (trace_) trace_->ticked(event, next);
  if (!next.is_done()) return wait_for(event, next);
  finish(event);
  remove(event);
}

void EventLoop::finish(Event& event) {
  deactivate(event);
  if (trace_) trace_->triggering(event);
  event.trigger();
}

void EventLoop::remove(Event& event) {
  if (wind_down_) wind_down_->wake();  // It waits for the others to end.
  const std::shared_ptr<Event> alive_until_we_return = take_out_of_list(event);
  deactivate(event);
  event.stage_ = Event::Stage::Removed;
  if (trace_) trace_->cleaning_up(event);
  event.cleanup();
  event.loop_ = nullptr;
}

void EventLoop::deactivate(Event& event) { event.active_ = false; }
