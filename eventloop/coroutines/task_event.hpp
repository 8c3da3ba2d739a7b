// Runs a Task. It is an ordinary Event: tick() resumes the coroutine, and answers with the Next
// that the coroutine has paused for. An exception that leaves the task leaves through run().
//
//   Task<> blink() {
//     std::cout << "on\n";
//     co_await sleep_for(1s);
//     std::cout << "off\n";
//   }
//   loop.add<TaskEvent>(blink(), [] { std::cout << "done\n"; });
#pragma once

#include <functional>
#include <vector>

#include "eventloop/core/event.hpp"
#include "eventloop/coroutines/task.hpp"

namespace eventloop {

class TaskEvent : public Event {
 public:
  explicit TaskEvent(Task<> task, std::function<void()> callback = nullptr);

  std::string describe() const override;  // "task blink > sleep_for"

  // For looking on. Where each of its coroutines is paused, with the innermost first; and for a
  // branch of all(), race() or within(), the task that is waiting for it.
  std::vector<detail::Place> places() const {
    std::vector<detail::Place> all;
    for (auto* frame = stack_.innermost; frame; frame = frame->caller) all.push_back(frame->place);
    return all;
  }
  const TaskEvent* parent() const { return parent_; }
  bool has_run_ahead() const { return has_run_ahead_; }

  // The rest is for what the library's coroutines wait on.
  static TaskEvent& current();  // The one whose coroutine is running.
  void resume_soon();           // In the next pass.
  void resume_at_wind_down() { resumes_at_wind_down_ = true; }  // For the next wait only.
  static bool is_serving_a_client();  // The current one, if any. Its errors must not end run().
  bool works_alone() const;           // No other branch of its task runs, but for a timeout.

 protected:
  TaskEvent() = default;
  explicit TaskEvent(TaskEvent& parent);
  void begin(detail::Frame& outermost);
  void begin(Task<> task);
  void resume_parent();
  void forget_frames() { stack_ = {}; }  // Before someone else destroys them.

  virtual void on_return() {}
  void trigger() override;
  void cleanup() noexcept override;
  bool cut_off() override;

  bool serves_a_client_ = false;
  bool has_siblings_ = false;

 private:
  Next start() override;
  Next tick() override;
  void wind_down() override;

  void resume();
  bool may_resume() const;
  bool has_returned() const { return stack_.innermost == nullptr; }
  Next what_it_waits_for();

  bool has_run_ahead_ = false;  // Of its tick: see resume_parent().
  bool resumes_at_wind_down_ = false;
  detail::CallStack stack_;
  Task<> task_;
  const char* name_ = "";
  TaskEvent* parent_ = nullptr;
  std::function<void()> callback_;
};

}  // namespace eventloop
