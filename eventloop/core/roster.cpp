#include "eventloop/core/roster.hpp"

#include <algorithm>

namespace eventloop::detail {

void Roster::add(std::shared_ptr<Event> event) {
  event->number_ = ++added_;
  event->roster_index_ = static_cast<std::uint32_t>(events_.size());
  event->stage_ = Event::Stage::Running;
  events_.push_back(std::move(event));
}

std::shared_ptr<Event> Roster::remove(Event& event) {
  // It woke itself and then ended, so it is at the back of the queue, or near it.
  if (event.stage_ == Event::Stage::Ready) {
    ready_.erase(std::find(ready_.rbegin(), ready_.rend(), &event).base() - 1);
  }
  event.stage_ = Event::Stage::Removed;
  // The last event fills the gap, so that no other has to move.
  events_.back()->roster_index_ = event.roster_index_;
  std::swap(events_[event.roster_index_], events_.back());
  std::shared_ptr<Event> share = std::move(events_.back());
  events_.pop_back();
  return share;
}

std::vector<Event*> Roster::in_order_added() const {
  std::vector<Event*> sorted;
  for (const auto& event : events_) sorted.push_back(event.get());
  std::ranges::sort(sorted, {}, &Event::number_);
  return sorted;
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
    for (const int offset : {-24, 32, 64, 103}) __builtin_prefetch(later + offset);
    __builtin_prefetch(&events_[ready_[12]->roster_index_]);
  }
  return event;
}

}  // namespace eventloop::detail
