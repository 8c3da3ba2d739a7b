// A program's run as the page tells it: lanes, and the steps that happened in them.
//
//   const Run run = narrate(recording);
//   run.steps[0].sentence;  // “#1 timer 1 s” is added. It waits for 1 s.
#pragma once

#include <optional>

#include "source.hpp"
#include "words.hpp"

namespace timeline {

inline constexpr std::size_t max_steps = 1000;
inline constexpr std::chrono::milliseconds noticeably_late{5};
inline constexpr std::size_t program_lane = 0;  // For output and the end. As an event it is "none".

enum class State { Over, Waiting, Ready, Running };                     // Of an event.
enum class Activity { Idle, Awake, Asleep, Jumping, Blocked, Frozen };  // Of a loop.

// Of a step. Each has its own mark in the picture.
enum class Kind { Added, Woken, Tick, Trigger, Stopped, Cleanup, Printed, Trick, Stall, Other };

struct Lane {
  std::string name;          // "loop 1", or "#1 timer 1 s".
  std::size_t loop = 0;      // The lane of its loop, which for a loop is itself.
  std::uint64_t number = 0;  // Of an event. 0 for the other lanes.
  std::optional<std::size_t> last_step{};

  // For an event.
  std::string of_loop{};   // " of loop 2", from that loop on: each has an event #1.
  int added_at = 0;        // The line of its add<...>.
  bool was_added = false;  // Not if its start() threw.
  bool is_cancelled = false;

  // For a TaskEvent.
  std::size_t parent = 0;                        // Of a branch of all(), race() or within().
  std::size_t depth = 0;                         // How many coroutines it had when it last ran.
  std::map<std::size_t, Chain> paused{{0, {}}};  // From each of these steps on.

  // For a loop.
  std::optional<Duration> virtual_time{};      // When it was last heard of.
  std::map<std::size_t, Activity> activity{};  // From each of these steps on.
  std::uint64_t passes = 0;

  bool is_event() const { return number != 0; }
  const Chain& pause() const { return paused.rbegin()->second; }
};

struct Frame {
  std::string name;
  std::string note{};
  int line = 0;  // Only the program's own functions have one.
};

struct Step {
  Kind kind = Kind::Other;
  State state = State::Over;  // Of the event, from here on.
  std::string sentence{};
  std::string waits_for{};        // Besides ...
  std::optional<Duration> due{};  // ... its deadline, on its loop's clock.
  std::string caption{};          // For the picture: what a task awaits, or who has cancelled it.
  std::size_t lane = program_lane;
  std::string printed{};  // With its newline, if it has one.

  Duration time{};                         // Real, since the first loop was made.
  std::optional<Duration> virtual_time{};  // What a virtual loop takes it to be.

  std::vector<Frame> stack{};  // The outermost first.
  std::size_t inside = 0;      // The event whose tick() or trigger() this happens in.
  Lines callback{};            // The program's own function that that has called.
  int line = 0;                // Where the program is, if that is what matters.
  Lines held{};                // Of a stall: where the time went, as nearly as is known.

  Duration clock() const { return virtual_time.value_or(time); }
  std::string wait_from(Duration now) const {  // "its output or 2 s"
    if (!due) return waits_for;
    return waits_for + (waits_for.empty() ? "" : " or ") + in_words(std::max(*due, now) - now);
  }
};

struct Run {
  std::vector<Lane> lanes{{"program"}};
  std::vector<Step> steps;
  std::string ending;  // In a few words. The last step has more.
  bool ended_well = false;
  bool is_cut = false;

  std::string quoted(std::size_t it) const {
    return "“" + lanes[it].name + "”" + lanes[it].of_loop;
  }
};

}  // namespace timeline
