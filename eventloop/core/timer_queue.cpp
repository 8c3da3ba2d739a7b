#include "eventloop/core/timer_queue.hpp"

#include <algorithm>

namespace eventloop::detail {

using namespace std::chrono_literals;

// A wake-up costs nothing on virtual time, so there no timer waits for another.
TimerQueue::TimerQueue(Time time) : group_width_(time == Time::Virtual ? 1ns : 1ms) {}

TimePoint TimerQueue::next() const {
  if (groups_.empty()) return never;
  const Group& first = groups_.at(*order_.begin());
  // last_deadline may be that of a neighbour which has left.
  return first.alarms.size() == 1 ? first.alarms.front().deadline : first.last_deadline;
}

std::vector<TimerQueue::Alarm> TimerQueue::take_next() {
  std::vector<Alarm> alarms = std::move(groups_.extract(*order_.begin()).mapped().alarms);
  order_.erase(order_.begin());
  std::sort(alarms.begin(), alarms.end(), [](const Alarm& a, const Alarm& b) {
    return a.deadline != b.deadline ? a.deadline < b.deadline : a.event->number_ < b.event->number_;
  });
  for (const Alarm& alarm : alarms) alarm.event->alarm_ = never;
  return alarms;
}

void TimerQueue::insert(Event& event, TimePoint deadline) {
  const std::int64_t key = deadline.time_since_epoch() / group_width_;
  Group& group = groups_[key];
  if (group.alarms.empty()) order_.insert(key);
  group.last_deadline = std::max(group.last_deadline, deadline);
  event.alarm_ = deadline;
  event.alarm_index_ = static_cast<std::uint32_t>(group.alarms.size());
  group.alarms.push_back({deadline, &event});
}

// The group's last alarm fills the gap, so that no other has to move.
void TimerQueue::erase(Event& event) {
  const std::int64_t key = std::exchange(event.alarm_, never).time_since_epoch() / group_width_;
  std::vector<Alarm>& alarms = groups_.at(key).alarms;
  alarms.back().event->alarm_index_ = event.alarm_index_;
  alarms[event.alarm_index_] = alarms.back();
  alarms.pop_back();
  if (!alarms.empty()) return;
  groups_.erase(key);
  order_.erase(key);
}

}  // namespace eventloop::detail
