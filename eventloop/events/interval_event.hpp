// Calls a function every period, until cancelled. The beats are counted from the start, so a slow
// callback causes no drift, and beats that were missed are skipped. A period of 0 means every pass.
//
//   loop.add<IntervalEvent>(1s, [] { std::cout << "tick\n"; });
//   loop.add<IntervalEvent>(1s, [](IntervalEvent& self) { self.cancel(); });
#pragma once

#include <functional>

#include "eventloop/core/event.hpp"
#include "eventloop/support/delay.hpp"

namespace eventloop {

class IntervalEvent : public Event {
 public:
  IntervalEvent(Delay period, std::function<void()> callback);
  IntervalEvent(Delay period, std::function<void(IntervalEvent&)> callback);

  std::string describe() const override;

 private:
  Next start() override;
  Next tick() override;
  void cleanup() noexcept override;

  Next next_beat();

  Duration period_;
  TimePoint beat_;
  std::function<void(IntervalEvent&)> callback_;
};

}  // namespace eventloop
