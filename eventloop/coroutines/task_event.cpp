#include "eventloop/coroutines/task_event.hpp"

#include "eventloop/core/event_loop.hpp"

namespace eventloop {
namespace {
thread_local TaskEvent* running_task = nullptr;
}

// Resume the coroutine, and wait for whatever it then waits for.
Next TaskEvent::tick() {
  if (may_resume()) resume();
  if (has_returned()) return Next::done();
  return what_it_waits_for();
}

// Runs coroutines until one has to wait. Each comes back here whenever it awaits or returns, and
// never resumes another itself: so the thread's own stack does not grow, however long that goes on.
void TaskEvent::resume() {
  TaskEvent* const outer_task = running_task;  // There is one if loops or races are nested.
  running_task = this;
  stack_.wait.reset();
  resumes_at_wind_down_ = false;
  int awaits_left = 1000;  // If all are ready at once, the other events must still get a turn.
  while (awaits_left > 0 && !stack_.wait && !has_returned() && active()) {
    detail::Frame& frame = *stack_.innermost;
    frame.handle.resume();  // Step in here to reach your own code.
    if (frame.handle.done()) {
      stack_.innermost = frame.caller;
      if (has_returned()) on_return();
    } else {
      --awaits_left;  // It has paused, for a Next or for another Task.
    }
    if (stack_.is_cut_off) stack_.wait.reset();  // A wind-down has no more time for waiting.
  }
  running_task = outer_task;
}

Next TaskEvent::what_it_waits_for() {
  has_run_ahead_ = false;
  // Each of its waits has thrown since the grace was up, and it has caught them all.
  if (stack_.is_cut_off) throw detail::cut_off_error(describe());
  return stack_.wait ? std::move(*stack_.wait) : Next::again();
}

// For a plain task this is always true. The rest is for branches: the tasks that all(), race() and
// within() run side by side. Once a task is cancelled, its branches must not go on either.
bool TaskEvent::may_resume() const {
  if (has_run_ahead_ || has_returned()) return false;
  for (const TaskEvent* task = parent_; task != nullptr; task = task->parent_) {
    if (!task->active()) return false;
  }
  return true;
}

// ---- The rest of an event's life.

TaskEvent::TaskEvent(Task<> task, std::function<void()> callback) : callback_(std::move(callback)) {
  begin(std::move(task));
}

TaskEvent::TaskEvent(TaskEvent& parent)
    : serves_a_client_(parent.serves_a_client_), parent_(&parent) {
  keep_loop_alive(parent.keeps_loop_alive());
}

void TaskEvent::begin(Task<> task) {
  begin(task.frame());
  task_ = std::move(task);
}

void TaskEvent::begin(detail::Frame& outermost) {
  outermost.push_onto(stack_);
  name_ = outermost.place.function;
}

Next TaskEvent::start() {
  wake();  // Like again(), except that on virtual time again() would move the clock.
  return Next::when_woken();
}

void TaskEvent::trigger() {
  std::exchange(task_, {}).take_result();  // Throws what the task threw.
  if (callback_) callback_();
}

void TaskEvent::cleanup() noexcept {
  forget_frames();
  task_ = {};  // This is all that there is to cancelling it.
  parent_ = nullptr;
  callback_ = nullptr;
}

void TaskEvent::wind_down() {
  if (resumes_at_wind_down_) resume_soon();  // Otherwise it goes on as usual.
}

bool TaskEvent::cut_off() {
  stack_.is_cut_off = true;
  resume_soon();
  return !has_returned();
}

std::string TaskEvent::describe() const {
  const std::vector<detail::Place> all = places();
  const auto readable = [](std::string name) { return name == "operator()" ? "lambda" : name; };
  std::string text = "task " + readable(name_);
  for (std::size_t i = all.size(); i > 1; --i) text += " > " + readable(all[i - 2].function);
  return text;
}

// ---- For what coroutines wait on.

TaskEvent& TaskEvent::current() { return *running_task; }

bool TaskEvent::is_serving_a_client() { return running_task && running_task->serves_a_client_; }

bool TaskEvent::works_alone() const {
  return !has_siblings_ && (parent_ == nullptr || parent_->works_alone());
}

void TaskEvent::resume_soon() {
  has_run_ahead_ = false;
  wake();
}

// Skip this until you have read race.hpp. A branch has decided its race, so the task that awaits
// the race can go on. Usually it does so in the next pass. But take race(within(1s, read), other):
//   1. `read` returns a line, which decides the within().
//   2. In the same pass `other` returns, wins the race(), and cancels the within().
//   3. The line is lost.
// So a parent that is itself a branch does not wait for its tick, but runs ahead of it, right now.
void TaskEvent::resume_parent() {
  TaskEvent& parent = *parent_;
  parent.resume_soon();
  if (parent.parent_ == nullptr) return;
  parent.has_run_ahead_ = true;
  parent.resume();
}

}  // namespace eventloop
