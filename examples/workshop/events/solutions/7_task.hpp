// Stage 7: coroutines, and the event that runs one.
#pragma once

#include <coroutine>

#include "examples/workshop/events/given.hpp"

// Owns a coroutine. Destroying it destroys the coroutine's locals, and so any task that it awaits.
class [[nodiscard]] Task {
 public:
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  struct promise_type {
    Task get_return_object() { return Task{Handle::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { exception = std::current_exception(); }

    Next next = Next::again();  // It is paused at this ...
    Task* awaited = nullptr;    // ... or else at this.
    std::exception_ptr exception;
  };

  explicit Task(Handle handle) : handle_(handle) {}
  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  ~Task() {
    if (handle_) handle_.destroy();
  }

  // Like a tick(): goes as far as it can, and answers what it waits for.
  Next go_on() {
    promise_type& promise = handle_.promise();
    do {
      if (promise.awaited != nullptr) {
        Next next = promise.awaited->go_on();
        if (!next.is_done()) return next;
        promise.awaited = nullptr;
      }
      handle_.resume();
    } while (promise.awaited != nullptr);
    if (handle_.done()) return Next::done();
    return promise.next.is_done() ? Next::again() : promise.next;  // Only its end ends a task.
  }

  void rethrow() const {
    if (handle_.promise().exception) std::rethrow_exception(handle_.promise().exception);
  }

  // What `co_await task` calls.
  bool await_ready() const { return false; }
  void await_suspend(Handle awaiting) { awaiting.promise().awaited = this; }
  void await_resume() const { rethrow(); }

 private:
  Handle handle_;
};

struct NextAwaiter : std::suspend_always {
  explicit NextAwaiter(Next wait) : next(std::move(wait)) {}
  void await_suspend(Task::Handle awaiting) const { awaiting.promise().next = next; }
  Next next;
};

inline NextAwaiter operator co_await(Next next) { return NextAwaiter{std::move(next)}; }

class TaskRunner : public Event {
 public:
  TaskRunner(Task task, std::function<void()> on_done)
      : task_(std::move(task)), on_done_(std::move(on_done)) {}

 private:
  Next tick() override { return task_->go_on(); }

  void trigger() override {
    task_->rethrow();
    on_done_();
  }

  void cleanup() noexcept override {
    task_.reset();
    on_done_ = nullptr;
  }

  std::optional<Task> task_;
  std::function<void()> on_done_;
};

inline Task sleep_for(Duration delay) {
  const TimePoint deadline = EventLoop::current().now() + delay;
  while (EventLoop::current().now() < deadline) co_await Next::at(deadline);
}

inline Task race(Task a, Task b) {
  // Locals end with the body, and parameters only with the Task. The loser must not wait for that.
  Task first = std::move(a);
  Task second = std::move(b);
  while (true) {
    Next next = first.go_on();
    if (!next.is_done()) next |= second.go_on();
    first.rethrow();
    second.rethrow();
    if (next.is_done()) co_return;
    co_await next;
  }
}
