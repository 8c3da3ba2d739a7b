#include "eventloop/core/event.hpp"

#include "eventloop/core/event_loop.hpp"
#include "eventloop/support/text.hpp"

namespace eventloop {

Event::~Event() {
  if (stage_ == Stage::New) detail::Mistakes::event_was_never_added();
}

void Event::cancel() {
  if (!active_) return;
  loop_->mistakes_.check_thread("cancel()");
  loop_->cancel(*this);
}

void Event::wake() {
  if (!active_) return;
  loop_->mistakes_.check_thread("wake()");
  loop_->wake(*this, "wake()");
}

void Event::keep_loop_alive(bool keep) {
  if (keep == keeps_loop_alive_) return;
  if (active_) {
    loop_->mistakes_.check_thread("keep_loop_alive()");
    loop_->background_events_ += keep ? -1 : 1;
    if (loop_->wind_down_) loop_->show_to_wind_down(loop_->events_[index_]);
  }
  keeps_loop_alive_ = keep;
}

std::string Event::describe() const { return detail::class_name(typeid(*this)); }

bool Event::cut_off() {
  cancel();
  return true;
}

EventLoop& Event::loop() const {
  if (loop_ == nullptr) detail::Mistakes::event_has_no_loop();
  return *loop_;
}

}  // namespace eventloop
