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
  void add(const std::shared_ptr<Event>& event);
  [[nodiscard]] std::shared_ptr<Event> remove(Event& event);  // Hands back our share of it.
  bool empty() const { return size_ == 0; }
  std::vector<Event*> in_order_added() const;
  std::vector<std::string> pending() const;  // The names of those that keep the loop alive.

  void make_ready(Event& event);  // Harmless when it already is.
  Event& take_ready();
  std::size_t ready_count() const { return ready_.size(); }

 private:
  static bool is_stale(const std::weak_ptr<Event>& entry);

  std::vector<std::weak_ptr<Event>> events_;  // In the order added, with some that were removed.
  std::size_t size_ = 0;                      // Without those.
  std::deque<Event*> ready_;
  std::uint64_t added_ = 0;
};

}  // namespace eventloop::detail
