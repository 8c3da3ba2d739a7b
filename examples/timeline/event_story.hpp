// One event's life: turns each of its lines in the trace into a step.
//
//   EventStory story{run, lane};
//   const Step step = story.tell({"woken by its deadline", pass, now}, stack, calls);
//   step.sentence;  // “#1 timer 1 s” is woken by its deadline, and joins the queue of ready
//   events.
#pragma once

#include "call_stack.hpp"

namespace timeline {

// A line of the trace, with its times on the loop's clock.
struct Line {
  std::string what;
  std::uint64_t pass = 0;
  Duration now{};
  std::optional<Duration> deadline{};
  Duration held{};  // For how long, in real time, the event at hand has been running.

  std::string after(std::string_view marker) const;  // The rest of `what`.
};

class EventStory {
 public:
  EventStory(Run& run, std::size_t lane) : run_(run), lane_(lane) {}

  // The step is to be the run's next. `stack` is brought up to date.
  Step tell(const Line& line, CallStack& stack, const Calls& calls);

 private:
  Step added(const Line& line, const Level* top, const Calls& calls);
  Step woken(const Line& line, bool is_running) const;
  Step ticking();
  Step ticked(const Line& line) const;
  Step cancelled(bool is_running);
  Step told_to_wind_down() const;
  Step threw(const Line& line, const Level* top, const Calls& calls);

  Run& run_;
  std::size_t lane_;
  std::optional<std::size_t> last_step_;
  bool is_cancelled_ = false;
  bool threw_in_add_ = false;
};

}  // namespace timeline
