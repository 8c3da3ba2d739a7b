// Cancelling.
// From the library: EventLoop::cancel EventLoop::wait_for EventLoop::finish
// From the library: EventLoop::remove EventLoop::take_out_of_queue

void EventLoop::visit(Event& event) {
  if (!event.active()) return remove(event);  // It was cancelled.
  if (trace_) trace_->ticking(event);
  const Next next = event.tick();
  if (trace_) trace_->ticked(event, next);
  if (!next.is_done()) return wait_for(event, next);
  finish(event);
  remove(event);
}
