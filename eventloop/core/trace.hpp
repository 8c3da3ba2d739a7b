// With EVENTLOOP_TRACE=1 in its environment, a program narrates its loops on stderr. The loop works
// the same without this file: skip it, and every `if (trace_)`, on a first reading.
//
//       0.012 ms | loop 1     | pass 0    | #1 timer 100 ms          | added, waits for 100 ms
//     100.121 ms | loop 1     | pass 1    | #1 timer 100 ms          | woken by its deadline
//     100.126 ms | loop 1     | pass 1    | #1 timer 100 ms          | tick
//     100.130 ms | loop 1     | pass 1    | #1 timer 100 ms          | ticked, done
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "eventloop/core/event.hpp"

namespace eventloop::detail {

// A tick() or a trigger() that takes longer than this is pointed out.
inline constexpr std::chrono::milliseconds long_turn{50};

// What a line of the trace says, as values, so that no tool has to read its words.
struct TraceFact {
  // clang-format off
  enum class What {
    LoopMade, Sleeps, Slept, LoopDestroyed,
    Added, Woken, Tick, Ticked, Trigger, Held, Cancelled, ToldToWindDown, CutOff, Threw, Cleanup,
  };
  // clang-format on
  enum class Answer { Done, Again, Wait };

  What what{};
  Answer answer{};             // Of start() or tick() ...
  TimePoint deadline = never;  // ... and when that wait ends at the latest.
  Duration held{};

  int loop = 0;
  std::uint64_t pass = 0;
  bool is_virtual = false;
  TimePoint now{};
};

// With EVENTLOOP_TRACE=timeline, each fact goes to a function that examples/timeline/ loads into
// the program. `quote` is only for showing: what is waited for, what woke it, or an exception's
// text.
using Timeline = void(const TraceFact& fact, const Event* event, const std::string& quote);

class Trace {
 public:
  static std::unique_ptr<Trace> if_requested(const EventLoop& loop);
  Trace(const EventLoop& loop, Timeline* timeline);

  void pass_begins();
  void destroyed_with_events() const;
  void sleeping(TimePoint until);
  void slept(bool descriptor_is_ready, TimePoint deadline);
  void added(const Event& event, const Next& next) { say_wait(event, What::Added, "added", next); }
  void woken(const Event& event, const char* cause);
  void ticking(const Event& event);
  void ticked(const Event& event, const Next& next);
  void triggering(const Event& event);
  void cancelled(const Event& event) { say(&event, {What::Cancelled}, "cancelled"); }
  void winding_down(const Event& event) {
    say(&event, {What::ToldToWindDown}, "told to wind down");
  }
  void cutting_off(const Event& event) { say(&event, {What::CutOff}, "cut off"); }
  void threw(const Event& event);  // From inside a catch block.
  void cleaning_up(const Event& event);

 private:
  using What = TraceFact::What;
  using Answer = TraceFact::Answer;

  void say_wait(const Event& event, What what, const std::string& verb, const Next& next) const;
  void start_stopwatch(const Event& event);
  void point_out_if_slow(const Event& event);
  void say(const Event* event, TraceFact fact, const std::string& words,
           const std::string& quote = {}) const;

  const EventLoop& loop_;
  Timeline* timeline_;  // Or null, for stderr.
  int loop_number_;
  TimePoint time_zero_;
  std::uint64_t pass_ = 0;
  std::optional<TimePoint> asleep_since_;
  const Event* busy_event_ = nullptr;  // Whose tick() or trigger() is running ...
  TimePoint busy_since_;               // ... and since when, on the real clock.
};

}  // namespace eventloop::detail
