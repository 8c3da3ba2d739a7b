// One thread's call stack in a learner's terms: their own functions, and between them each loop's
// run(), pass and event. The library's many small calls are left out.
//
//   stack.enter({.loop = 1, .pass = 3, .event = 2, .method = "tick()", .is_running = true}, calls);
//   stack.describe(step, calls.own);  // main(), run(), pass 3, tick(), lambda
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

  std::size_t began = 0;           // At which step.
  std::string entry{};             // "run()", "step()" or "~EventLoop()".
  std::vector<Call> below{};       // The program's calls that led to it.
  std::optional<Call> callback{};  // The one that it has led to.
};

class CallStack {
 public:
  CallStack(Run& run, std::string root) : run_(run), root_(std::move(root)) {}

  void enter(Level level, const Calls& calls);  // The loop's own code has the thread.
  void follow(const Calls& calls);              // Any code has, inside a loop or not.
  void leave_unless_busy();                     // For when there is no real stack to go by.
  void leave_all() { levels_.clear(); }

  Level* top() { return levels_.empty() ? nullptr : &levels_.back(); }
  bool is_running(std::size_t event) const;

  // Fills in the step's stack and its lines. `own` may be empty, for "as far as is known".
  void describe(Step& step, const std::vector<Call>& own) const;

  // These two write in the loops' lanes.
  void note_activity();  // From the next step on.
  void note_blocked();   // The top loop was, all through this tick() or trigger().

 private:
  void note_idle(std::size_t loop);

  Run& run_;
  std::string root_;           // "main()" or "thread 2".
  std::vector<Level> levels_;  // The outermost first.
};

}  // namespace timeline
