#include "eventloop/coroutines/task_event.hpp"

#include "eventloop/core/event_loop.hpp"

namespace eventloop {
namespace {
thread_local TaskEvent* running_task = nullptr;
}

Next TaskEvent::tick() {
  if (!std::exchange(has_run_ahead_, false) && stack_.innermost && is_wanted()) resume();
  if (stack_.innermost == nullptr) return Next::done();
  if (stack_.is_cut_off) throw detail::cut_off_error(describe());  // It caught that, and went on.
  return stack_.wait ? std::move(*stack_.wait) : Next::again();
}

// Runs coroutines until one has to wait. Each comes back here whenever it awaits or returns, and
// never resumes another itself: so the thread's own stack does not grow, however long that goes on.
void TaskEvent::resume() {
  TaskEvent* const outer_task = std::exchange(running_task, this);
  stack_.wait.reset();
  resumes_at_wind_down_ = false;
  // If all that it awaits is ready at once, it still has to give the other events a turn.
  for (int awaits_left = 1000; awaits_left > 0 && stack_.innermost && !stack_.wait && active();) {
    detail::Frame& frame = *stack_.innermost;
    frame.handle.resume();  // Step in here to reach your own code.
    if (frame.handle.done()) {
      stack_.innermost = frame.caller;
      if (stack_.innermost == nullptr) on_return();
    } else {
      --awaits_left;
    }
    if (stack_.is_cut_off) stack_.wait.reset();  // There is no more time to wait.
  }
  running_task = outer_task;
}

// A cancelled task takes its branches with it in its cleanup(), and they must not run meanwhile.
bool TaskEvent::is_wanted() const {
  return active() && (parent_ == nullptr || parent_->is_wanted());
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
  wake();  // Unlike again(), this takes no virtual time.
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
  return stack_.innermost != nullptr;
}

std::string TaskEvent::describe() const {
  const std::vector<detail::Place> all = places();
  std::string text = std::string{"task "} + name_;
  for (std::size_t i = all.size(); i > 1; --i) (text += " > ") += all[i - 2].function;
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

// A parent that is itself a branch could lose its own race before its next tick, and our result
// would be lost with it. So that one goes on at once, and its tick only says what it then waits
// for.
void TaskEvent::resume_parent() {
  TaskEvent& parent = *parent_;
  parent.resume_soon();
  if (parent.parent_ == nullptr) return;
  parent.has_run_ahead_ = true;
  parent.resume();
}

}  // namespace eventloop
