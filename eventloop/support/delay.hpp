// A length of time as an argument. Any std::chrono duration converts to it, and mistakes do not:
//
//   add<TimerEvent>(1.5s, f);            // Fine.
//   add<TimerEvent>(hours::max(), f);    // Fine: too long for a Duration, so it means `forever`.
//   add<TimerEvent>(-1s, f);             // Throws std::invalid_argument.
//   add<TimerEvent>(100, f);             // Does not compile: 100 of what?
#pragma once

#include <stdexcept>

#include "eventloop/support/time.hpp"

namespace eventloop {

class Delay {
 public:
  template <class Count, class Unit>
  Delay(std::chrono::duration<Count, Unit> given) {
    const double nanoseconds = std::chrono::duration<double, std::nano>(given).count();
    if (!(nanoseconds >= 0)) {
      throw std::invalid_argument("a delay cannot be negative: use 0s or more");
    }
    const bool fits = nanoseconds < static_cast<double>(forever.count());
    duration_ = fits ? std::chrono::ceil<Duration>(given) : forever;
  }

  Delay(double) = delete;  // A delay needs a unit: write 100ms or 2s.

  operator Duration() const { return duration_; }

 private:
  Duration duration_{};
};

}  // namespace eventloop
