// A coroutine as an Event. Its tick() resumes the coroutine, and answers what that awaits next.
//
//   Coroutine greet() {
//     co_await Next::again();            // Anything that a tick() may answer ...
//     co_await Await<TimerEvent>(1s);    // ... or another event, a Task too.
//     std::cout << "hello\n";
//   }
//   auto task = loop.add<Task>(greet());
//
// cancel() destroys the coroutine's locals, and cancels the event that it awaits. An exception
// leaves through run().
#pragma once

#include <coroutine>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <variant>

#include <eventloop/eventloop.hpp>

// What a coroutine returns: the owner of its locals. None of its code has run yet.
class [[nodiscard]] Coroutine {
 public:
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  // The compiler keeps one of these with the locals, and calls it by these names.
  struct promise_type {
    Coroutine get_return_object() { return Coroutine{Handle::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() { next = eventloop::Next::done(); }
    void unhandled_exception() { exception = std::current_exception(); }

    eventloop::Next next = eventloop::Next::again();
    std::shared_ptr<eventloop::Event> awaited;
    std::exception_ptr exception;
    eventloop::Event* task = nullptr;
  };

  explicit Coroutine(Handle handle) : handle_(handle) {}
  Coroutine(Coroutine&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  ~Coroutine() {
    if (handle_) handle_.destroy();
  }

  Handle handle() const { return handle_; }

 private:
  Handle handle_;
};

class Task : public eventloop::Event {
 public:
  explicit Task(Coroutine coroutine, std::function<void()> callback = nullptr)
      : coroutine_(std::move(coroutine)), callback_(std::move(callback)) {}

 private:
  eventloop::Next tick() override {
    Coroutine::promise_type& promise = coroutine_->handle().promise();
    if (promise.awaited && promise.awaited->active()) return eventloop::Next::when_woken();
    promise.task = this;
    coroutine_->handle().resume();  // Returns at its next co_await, or at its end.
    if (promise.exception) std::rethrow_exception(promise.exception);
    return std::move(promise.next);
  }

  void trigger() override {
    if (callback_) callback_();
  }

  void cleanup() noexcept override {
    coroutine_.reset();
    callback_ = nullptr;
  }

  std::optional<Coroutine> coroutine_;
  std::function<void()> callback_;
};

// co_await on a Next leaves it for tick() to answer. As with any tick(), wake() cuts the wait
// short.
inline auto operator co_await(eventloop::Next next) {
  struct Answer : std::suspend_always {
    explicit Answer(eventloop::Next answer) : next(std::move(answer)) {}
    void await_suspend(Coroutine::Handle coroutine) { coroutine.promise().next = std::move(next); }
    eventloop::Next next;
  };
  return Answer{std::move(next)};
}

// Adds an E, with a callback that wakes the task. co_await gives the Value passed to that callback.
template <class E, class Value = std::monostate>
class Await : public std::suspend_always {
 public:
  template <class... Args>
  explicit Await(Args&&... args)
      : event_(eventloop::add<E>(std::forward<Args>(args)..., Callback{this})) {}
  Await(const Await&) = delete;
  ~Await() { event_->cancel(); }  // Or its callback could outlive `this`.

  bool await_ready() const { return value_.has_value(); }

  void await_suspend(Coroutine::Handle coroutine) {
    task_ = coroutine.promise().task;
    coroutine.promise().awaited = event_;
    coroutine.promise().next = eventloop::Next::when_woken();
  }

  Value await_resume() { return std::move(value_.value()); }

 private:
  struct Callback {
    Await* await;
    void operator()(Value value = {}) const {  // A timer passes nothing.
      await->value_ = std::move(value);
      if (await->task_ != nullptr) await->task_->wake();
    }
  };

  eventloop::Event* task_ = nullptr;
  std::optional<Value> value_;
  std::shared_ptr<E> event_;
};
