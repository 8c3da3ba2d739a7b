// Time as a loop sees it: the steady clock, which setting the date cannot move, or a virtual one.
//
//   EventLoop loop{Time::Virtual};
//   loop.add<TimerEvent>(24h, [] {});
//   loop.run();  // Returns at once, with loop.now() a day later.
#pragma once

#include <algorithm>

#include "eventloop/support/time.hpp"

namespace eventloop {

enum class Time { Real, Virtual };

namespace detail {

class Clock {
 public:
  explicit Clock(Time time) : time_(time) {}

  bool is_virtual() const { return time_ == Time::Virtual; }
  TimePoint now() const {
    return is_virtual() ? latest_ : latest_ = std::chrono::steady_clock::now();
  }
  bool has_reached(TimePoint time) const { return latest_ >= time || now() >= time; }
  Duration until(TimePoint time) const {
    if (time == never) return forever;
    const TimePoint from = now();
    return std::max(time, from) - from;
  }
  void jump(Duration duration) { latest_ += duration; }

 private:
  Time time_;
  mutable TimePoint latest_{};  // What now() last said.
};

}  // namespace detail
}  // namespace eventloop
