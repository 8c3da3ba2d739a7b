// Which event waits for which deadline. Deadlines are kept in one group per millisecond: adding to
// a group or leaving it needs no sorting, and the whole group costs one wake-up. The price is that
// a timer with neighbours may wait up to 1 ms for the last of them.
//
//   timers.set(event, deadline);
//   sleep_until(timers.next());
//   for (const auto& alarm : timers.take_next()) alarm.event->wake();
#pragma once

#include <set>
#include <unordered_map>
#include <vector>

#include "eventloop/core/event.hpp"

namespace eventloop::detail {

class TimerQueue {
 public:
  struct Alarm {
    TimePoint deadline;
    Event* event;
  };

  explicit TimerQueue(Time time);

  // An event has one deadline, which this replaces. `never` takes it out of the queue.
  void set(Event& event, TimePoint deadline) {
    if (deadline == event.alarm_) return;
    if (event.alarm_ != never) erase(event);
    if (deadline != never) insert(event, deadline);
  }

  bool empty() const { return groups_.empty(); }

  // When the earliest group is due, and that group: in deadline order, ties in the order added.
  TimePoint next() const;
  std::vector<Alarm> take_next();

 private:
  struct Group {
    std::vector<Alarm> alarms;
    TimePoint last_deadline = TimePoint::min();
  };

  void insert(Event& event, TimePoint deadline);
  void erase(Event& event);

  Duration group_width_;
  std::unordered_map<std::int64_t, Group> groups_;  // By deadline / group_width_.
  std::set<std::int64_t> order_;  // The same keys, sorted. Most timers join a group that exists.
};

}  // namespace eventloop::detail
