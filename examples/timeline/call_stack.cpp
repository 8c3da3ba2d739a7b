#include "call_stack.hpp"

#include <algorithm>
#include <utility>

namespace timeline {

void CallStack::enter(Level level) {
  while (top() != nullptr && (!top()->is_running || top()->loop == level.loop)) {
    // Between two calls of step(), the thread is elsewhere.
    const bool was_stepped = top()->entry == "step()" && top()->pass != level.pass;
    if (was_stepped || top()->loop != level.loop) note_idle(top()->loop);
    levels_.pop_back();
  }
  level.began = run_.steps.size();
  level.entry = real.entry.empty() ? "run()" : real.entry;
  level.below = real.own;
  levels_.push_back(level);
}

// The trace has no line for run() returning, but the real stack shows that it has.
void CallStack::follow(const Calls& calls) {
  real = calls;
  if (levels_.size() > calls.loops) leave_unless_busy();
}

void CallStack::note_calls() {
  if (top() == nullptr || !top()->is_running || real.own.size() <= top()->below.size()) return;
  top()->above.assign(real.own.begin() + std::ssize(top()->below), real.own.end());
}

void CallStack::leave_unless_busy() {
  if (top() == nullptr || top()->is_running || top()->is_asleep) return;
  note_idle(top()->loop);
  levels_.pop_back();
}

bool CallStack::is_running(std::size_t event) const {
  return std::any_of(levels_.begin(), levels_.end(),
                     [&](const Level& level) { return level.is_running && level.event == event; });
}

void CallStack::describe(Step& step) const {
  std::size_t shown = 0;
  const Call* callback = nullptr;  // If it is the next to be shown.
  const auto show = [&](const Call& call, const std::string& note) {
    const bool is_callback = std::exchange(callback, nullptr) != nullptr;
    const std::string name = is_callback && call.function == "lambda" ? "callback" : call.function;
    // The event's "tick()" and the program's "Countdown::tick()" are one call.
    if (is_callback && name.ends_with("::" + step.stack.back().name)) {
      step.stack.back() = {name, step.stack.back().note, call.line};
    } else {
      step.stack.push_back({name, note, call.line});
    }
  };
  const auto show_rest_of = [&](const std::vector<Call>& calls) {
    for (; shown < calls.size(); ++shown) {
      step.line = calls[shown].line;
      show(calls[shown], "line " + std::to_string(step.line));
    }
  };

  for (const Level& level : levels_) {
    show_rest_of(level.below);
    step.stack.push_back({level.entry, run_.lanes[level.loop].name});
    if (level.entry != "~EventLoop()") {
      step.stack.push_back({"pass " + std::to_string(level.pass), level.is_asleep ? "asleep" : ""});
    }
    if (!level.method.empty()) step.stack.push_back({level.method, run_.lanes[level.event].name});
    callback = level.is_running && !level.above.empty() ? &level.above.front() : nullptr;
    if (level.is_running) step.inside = level.event;
    if (callback != nullptr) step.callback = callback->body;
    // In the loop's work for an event, it is that event's line that matters, and not run()'s.
    if (level.is_running || run_.lanes[step.lane].is_event()) step.line = 0;
  }
  show_rest_of(real.own);
  if (callback != nullptr) show(*callback, "");  // We know that it runs, but not where it is.

  const bool has_root = !step.stack.empty() && step.stack[0].name == root_;
  if (!has_root) step.stack.insert(step.stack.begin(), {root_});
}

void CallStack::note_activity() {
  for (const Level& level : levels_) {
    const Activity own = level.is_asleep ? Activity::Asleep : Activity::Awake;
    run_.lanes[level.loop].activity[run_.steps.size()] = &level == top() ? own : Activity::Frozen;
  }
}

void CallStack::note_blocked() {
  auto& activity = run_.lanes[top()->loop].activity;
  for (auto entry = activity.lower_bound(top()->began); entry != activity.end(); ++entry) {
    if (entry->second == Activity::Awake) entry->second = Activity::Blocked;
  }
}

// A loop that the thread has left was left straight after its last step.
void CallStack::note_idle(std::size_t loop) {
  auto& activity = run_.lanes[loop].activity;
  if (!activity.empty()) activity.rbegin()->second = Activity::Idle;
}

}  // namespace timeline
