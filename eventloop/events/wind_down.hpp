// The event behind loop.wind_down(). It tells the others, waits for them, and holds the one
// deadline. "Winding down", in ../README.md, has the five rules.
//
//   loop.add<SignalEvent>(SIGTERM, [&] { loop.wind_down(30s); });
//   loop.run();  // Returns when the work under way is finished, or 30 s after the signal.
#pragma once

#include <exception>

#include "eventloop/core/event_loop.hpp"

namespace eventloop::detail {

class WindDown : public Event {
 public:
  explicit WindDown(TimePoint deadline) : deadline_(deadline) {}

  void tell_everyone();
  void end_by(TimePoint deadline);  // Unless it is to end sooner.

  std::string describe() const override { return "wind down"; }

 private:
  Next start() override;
  Next tick() override;
  void trigger() override;
  void cleanup() noexcept override;

  void see_to_changed_events();
  void tell(Event& event);
  void cut(Event& event);
  bool is_waited_for(const Event& event) const;
  bool others_are_at_work() const;
  std::vector<Event*> those_not_waited_for() const;

  TimePoint deadline_;
  bool grace_is_up_ = false;
  int late_rounds_ = 0;       // Ticks since then that have found new events.
  std::exception_ptr error_;  // The first. It is kept for the end, so that the deadline holds.
};

}  // namespace eventloop::detail
