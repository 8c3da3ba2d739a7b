// A program's run, as read from its trace: lanes, and the steps that happened in them.
//
//   Run run;
//   run.add_line("  0.012 ms | loop 1 | pass 0 | #1 timer 1 s | added, waits for 1 s");
//   run.steps[0].sentence;  // "#1 timer 1 s" is added to the loop. It waits for 1 s.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace timeline {

struct Lane {
  std::string name;  // "loop 1", or "#1 timer 1 s".
  int loop;
  int depth;  // Of nesting.
  bool is_loop;
};

enum class Kind { Added, Slept, Woken, Ticked, Trigger, Cancelled, Threw, Cleanup, Held, Printed };

struct Step {
  Kind kind;
  double ms = 0;
  int pass = 0;
  std::size_t lane = 0;  // Where it happened, and ...
  std::size_t loop = 0;  // ... the lane of that loop. Neither counts for Printed.
  std::string state{};   // Of the event from here on: waiting, ready, running or over.
  std::string detail{};  // What it waits for, how long the loop slept or was held, or the output.
  std::string sentence{};
};

class Run {
 public:
  static constexpr std::size_t max_steps = 1000;

  void add_line(std::string_view text);  // A line of the trace, or of the program's own output.

  std::vector<Lane> lanes;
  std::vector<Step> steps;
  std::size_t lines_left_out = 0;

 private:
  std::size_t lane_of(const std::string& key, const Lane& lane);

  std::map<std::string, std::size_t> lane_by_key_;
};

// Text made safe for HTML and SVG, and cut to about this many letters.
std::string markup(std::string_view text, std::size_t letters = 1000);

}  // namespace timeline
