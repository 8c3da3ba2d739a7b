// One thread's call stack in a learner's terms: their own functions, and between them each loop's
// run(), pass and event. The library's many small calls are left out.
//
//   stack.enter({.loop = 1, .pass = 3, .event = 2, .method = "tick()", .is_running = true});
//   stack.describe(step);  // main(), run(), pass 3, tick(), lambda
#pragma once

#include "run.hpp"

namespace timeline {

// A loop that the thread is inside.
struct Level {
  std::size_t loop = 0;
  std::uint64_t pass = 0;
  std::size_t event = 0;
  std::string method{};     // The event's.
  bool is_running = false;  // That is a tick() or a trigger(), and has not returned.
  bool is_asleep = false;

  std::size_t actor = event;  // Or the parent that this branch has resumed, in the same tick().
  std::size_t began = 0;      // At which step.
  std::string entry{};        // "run()", "step()" or "~EventLoop()".
  std::vector<Call> below{};  // The program's calls that led to it.
  std::vector<Call> above{};  // Those that it had led to, when they were last seen.
};

class CallStack {
 public:
  CallStack(Run& run, std::string root) : run_(run), root_(std::move(root)) {}

  void follow(const Calls& calls);  // The thread has made a report, from inside a loop or not.
  void note_calls();                // Those of the real stack become the top level's `above`.
  void enter(Level level);          // The loop's own code has the thread.
  void leave_unless_busy();         // For when there is no real stack to go by.
  void leave_all() { levels_.clear(); }

  Level* top() { return levels_.empty() ? nullptr : &levels_.back(); }
  const Level* frozen() const { return levels_.size() < 2 ? nullptr : &levels_.end()[-2]; }
  bool is_running(std::size_t event) const;

  // Fills in the step's stack and its lines. With no real stack, as far as they are known.
  void describe(Step& step) const;

  // These two write in the loops' lanes.
  void note_activity();  // From the next step on.
  void note_blocked();   // The top loop was, all through this tick() or trigger().

  Calls real;  // Empty if the entry at hand has none.
  Duration last_step_time{};

 private:
  void note_idle(std::size_t loop);

  Run& run_;
  std::string root_;           // "main()" or "thread 2".
  std::vector<Level> levels_;  // The outermost first.
};

}  // namespace timeline
