#include "eventloop/core/timer_queue.hpp"

#include <algorithm>

namespace eventloop::detail {

TimerQueue::TimerQueue(Duration group_width) : group_width_(group_width) {}

void TimerQueue::set(Alarm& alarm, TimePoint deadline) {
  if (deadline == alarm.deadline) return;
  if (alarm.deadline != never) erase(alarm);
  alarm.deadline = deadline;
  if (alarm.deadline != never) insert(alarm);
}

bool TimerQueue::empty() const { return groups_.empty(); }

TimePoint TimerQueue::next() const {
  if (groups_.empty()) return never;
  const Group& first = groups_.begin()->second;
  // last_deadline may be that of a neighbour which has left, and a lone timer should be exact.
  if (first.entries.size() == 1) return first.entries.front().deadline;
  return first.last_deadline;
}

std::vector<Event*> TimerQueue::take_next() {
  std::vector<Entry>& entries = groups_.begin()->second.entries;
  std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
    if (a.deadline != b.deadline) return a.deadline < b.deadline;
    return a.alarm->event->serial_number() < b.alarm->event->serial_number();
  });
  std::vector<Event*> events;
  events.reserve(entries.size());
  for (const Entry& entry : entries) {
    entry.alarm->deadline = never;
    events.push_back(entry.alarm->event);
  }
  groups_.erase(groups_.begin());
  return events;
}

void TimerQueue::insert(Alarm& alarm) {
  Group& group = groups_[group_of(alarm)];
  group.last_deadline = std::max(group.last_deadline, alarm.deadline);
  alarm.place = group.entries.size();
  group.entries.push_back({alarm.deadline, &alarm});
}

// The group's last entry fills the gap, so that no other has to move.
void TimerQueue::erase(const Alarm& alarm) {
  std::vector<Entry>& entries = groups_.at(group_of(alarm)).entries;
  entries.back().alarm->place = alarm.place;
  entries[alarm.place] = entries.back();
  entries.pop_back();
  if (entries.empty()) groups_.erase(group_of(alarm));
}

std::int64_t TimerQueue::group_of(const Alarm& alarm) const {
  return alarm.deadline.time_since_epoch() / group_width_;
}

}  // namespace eventloop::detail
