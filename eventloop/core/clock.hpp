// Time as a loop sees it: the steady clock, which setting the date cannot move, or a virtual one.
//
//   EventLoop loop{Time::Virtual};
//   loop.add<TimerEvent>(24h, [] {});
//   loop.run();  // Returns at once, with loop.now() a day later.
#pragma once

#include <chrono>
#include <string>

namespace eventloop {

using Duration = std::chrono::steady_clock::duration;
using TimePoint = std::chrono::steady_clock::time_point;
inline constexpr Duration forever = Duration::max();

enum class Time { Real, Virtual };

namespace detail {

inline constexpr TimePoint never = TimePoint::max();

// `time + delay`, except that a sum too large to hold is `never` and not a time in the past.
inline TimePoint after(TimePoint time, Duration delay) {
  return delay >= never - time ? never : time + delay;
}

// "0.25 ms", "100 ms", "2 s" or "ever", to follow the word "for".
std::string to_text(Duration duration);

class Clock {
 public:
  explicit Clock(Time time) : time_(time) {}

  bool is_virtual() const { return time_ == Time::Virtual; }
  TimePoint now() const {
    return is_virtual() ? latest_ : latest_ = std::chrono::steady_clock::now();
  }
  bool has_reached(TimePoint time) const { return latest_ >= time || now() >= time; }
  Duration until(TimePoint deadline) const;  // Zero once it has passed.
  void jump(Duration duration) { latest_ += duration; }

 private:
  Time time_;
  mutable TimePoint latest_{};  // What now() last said.
};

}  // namespace detail
}  // namespace eventloop
