#include "eventloop/core/roster.hpp"

#include <algorithm>

namespace eventloop::detail {

void Roster::add(const std::shared_ptr<Event>& event) {
  event->number_ = ++added_;
  event->stage_ = Event::Stage::Running;
  event->share_ = event;
  events_.push_back(event);
  ++size_;
}

std::shared_ptr<Event> Roster::remove(Event& event) {
  // It woke itself and then ended, so it is at the back of the queue, or near it.
  if (event.stage_ == Event::Stage::Ready) {
    ready_.erase(std::find(ready_.rbegin(), ready_.rend(), &event).base() - 1);
  }
  event.stage_ = Event::Stage::Removed;
  // Its entry stays until most are stale. One sweep then frees their memory in the order that it
  // was allocated, which the cache serves far better than the order in which timers fire.
  if (--size_ * 4 < events_.size()) std::erase_if(events_, is_stale);
  return std::move(event.share_);
}

bool Roster::is_stale(const std::weak_ptr<Event>& entry) {
  const std::shared_ptr<Event> event = entry.lock();
  return !event || event->stage_ == Event::Stage::Removed;
}

std::vector<Event*> Roster::in_order_added() const {
  std::vector<Event*> all;
  for (const std::weak_ptr<Event>& entry : events_) {
    if (!is_stale(entry)) all.push_back(entry.lock().get());
  }
  return all;
}

std::vector<std::string> Roster::pending() const {
  std::vector<std::string> names;
  for (const Event* event : in_order_added()) {
    if (event->active() && event->keeps_loop_alive_) names.push_back(event->describe());
  }
  return names;
}

void Roster::make_ready(Event& event) {
  if (event.stage_ != Event::Stage::Ready) ready_.push_back(&event);
  event.stage_ = Event::Stage::Ready;
}

Event& Roster::take_ready() {
  Event& event = *ready_.front();
  ready_.pop_front();
  event.stage_ = Event::Stage::Running;
  // Among a million timers, each is a cache miss. Asking for memory a few turns early hides that.
  // The offsets span a TimerEvent and its reference count; for other events they are a fair guess.
  if (ready_count() > 32) {
    const char* const later = reinterpret_cast<const char*>(ready_[32]);
    for (const int offset : {-16, 48, 111}) __builtin_prefetch(later + offset);
  }
  return event;
}

}  // namespace eventloop::detail
