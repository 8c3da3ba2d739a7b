// Which event waits for which deadline. One std::map of all deadlines would do. This one keeps them
// in groups, one for each millisecond: joining a group or leaving it needs no sorting, and the
// whole group costs one wake-up. The price is that a timer may wait up to 1 ms for its last
// neighbour.
//
//   timers.set(alarm, deadline);
//   sleep_until(timers.next());
//   for (Event* event : timers.take_next()) event->wake();
#pragma once

#include <map>
#include <vector>

#include "eventloop/core/event.hpp"

namespace eventloop::detail {

class TimerQueue {
 public:
  explicit TimerQueue(Duration group_width);

  // An event has one deadline, which this replaces. `never` takes it out of the queue.
  void set(Alarm& alarm, TimePoint deadline);

  bool empty() const;
  TimePoint next() const;  // When there is something to take, or `never`.

  // Takes out what is due at next(): in deadline order, with ties in the order added.
  std::vector<Event*> take_next();

 private:
  struct Entry {
    TimePoint deadline;  // A copy, so that sorting need not visit each event's memory.
    Alarm* alarm;
  };

  struct Group {
    std::vector<Entry> entries;
    TimePoint last_deadline = long_ago;
  };

  void insert(Alarm& alarm);
  void erase(const Alarm& alarm);
  std::int64_t group_of(const Alarm& alarm) const;

  Duration group_width_;
  std::map<std::int64_t, Group> groups_;
};

}  // namespace eventloop::detail
