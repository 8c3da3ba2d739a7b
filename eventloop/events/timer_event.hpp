// Calls a function once, after a delay. It never fires early, and is late if the loop is busy.
//
//   auto timeout = loop.add<TimerEvent>(5s, [] { std::cout << "no answer\n"; });
//   timeout->restart(5s);  // Five seconds from now instead.
//   timeout->cancel();
#pragma once

#include <functional>

#include "eventloop/core/event.hpp"
#include "eventloop/support/delay.hpp"

namespace eventloop {

class TimerEvent : public Event {
 public:
  TimerEvent(Delay delay, std::function<void()> callback);

  // Moves the deadline to `delay` from now. False when it has already fired or been cancelled.
  bool restart(Delay delay);

  std::string describe() const override;

 private:
  Next start() override;
  Next tick() override;
  void trigger() override;
  void cleanup() noexcept override;
  void wind_down() override { keep_loop_alive(false); }  // It goes on, but is not waited for.

  bool restarted_ = false;  // Since the loop was last told the deadline.
  Duration delay_;
  TimePoint deadline_;
  std::function<void()> callback_;
};

}  // namespace eventloop
