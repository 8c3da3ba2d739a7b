// Owns a loop's events, and keeps the queue of those that are ready for a visit.
//
//   roster.add(event);
//   roster.make_ready(*event);
//   while (roster.ready_count() > 0) visit(roster.take_ready());  // First in, first out.
//   roster.remove(*event);
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "eventloop/core/event.hpp"

namespace eventloop::detail {

class Roster {
 public:
  void add(std::shared_ptr<Event> event);
  [[nodiscard]] std::shared_ptr<Event> remove(Event& event);  // Hands back our share of it.
  bool empty() const { return events_.empty(); }
  std::vector<Event*> in_order_added() const;
  std::vector<std::string> pending() const;  // The names of those that keep the loop alive.

  void make_ready(Event& event);  // Harmless when it already is.
  Event& take_ready();
  std::size_t ready_count() const { return ready_.size(); }

 private:
  std::vector<std::shared_ptr<Event>> events_;  // In no order.
  std::deque<Event*> ready_;
  std::uint64_t added_ = 0;
};

}  // namespace eventloop::detail
