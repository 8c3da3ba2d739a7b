// An event's ticket in the timer queue. The event carries it, so that the queue can find the
// event's entry without a search. Only the queue writes to it.
//
//   timers.set(event.alarm_, deadline);  // Now event.alarm_.deadline == deadline.
#pragma once

#include <cstddef>

#include "eventloop/support/time.hpp"

namespace eventloop {
class Event;
}

namespace eventloop::detail {

struct Alarm {
  Event* event;
  TimePoint deadline = never;  // `never` while it is not in the queue.
  std::size_t place = 0;       // Where the queue has put it.
};

}  // namespace eventloop::detail
