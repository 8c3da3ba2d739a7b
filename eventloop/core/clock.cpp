#include "eventloop/core/clock.hpp"

#include <cmath>
#include <sstream>

namespace eventloop::detail {

std::string to_text(Duration duration) {
  if (duration == forever) return "ever";
  const double ms = std::chrono::duration<double, std::milli>(duration).count();
  const bool in_seconds = std::abs(ms) >= 1000;
  std::ostringstream text;
  text << std::round(in_seconds ? ms : ms * 1000) / 1000 << (in_seconds ? " s" : " ms");
  return text.str();
}

Duration Clock::until(TimePoint deadline) const {
  if (deadline == never) return forever;
  const TimePoint time = now();
  return deadline <= time ? Duration::zero() : deadline - time;
}

}  // namespace eventloop::detail
