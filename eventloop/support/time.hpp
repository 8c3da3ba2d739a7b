// Lengths of time and moments, on the steady clock, which setting the date cannot move.
//
//   const Duration patience = 1500ms;  // Or `forever`.
//   const TimePoint deadline = loop.now() + patience;
#pragma once

#include <chrono>

namespace eventloop {

using Duration = std::chrono::steady_clock::duration;
using TimePoint = std::chrono::steady_clock::time_point;
inline constexpr Duration forever = Duration::max();

namespace detail {

inline constexpr TimePoint long_ago = TimePoint::min();
inline constexpr TimePoint never = TimePoint::max();

// `time + delay`, except that a sum too large to hold is `never` and not a time in the past.
inline TimePoint after(TimePoint time, Duration delay) {
  return delay >= never - time ? never : time + delay;
}

}  // namespace detail
}  // namespace eventloop
