// A coroutine is a function that can pause. Its locals live in a "frame" on the heap, and a Task
// owns that frame. It does nothing until it is awaited, or given to a TaskEvent.
//
//   Task<std::size_t> size_of(std::string path) {
//     const std::string text = co_await read_file(path);  // Other events run meanwhile.
//     co_return text.size();
//   }
//
// The compiler puts a "promise" in each frame, and calls its functions, by these fixed names, at
// the start, at each co_await and at the end. Ours only take notes. TaskEvent::resume() acts on
// them.
#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

#include "eventloop/core/next.hpp"
#include "eventloop/coroutines/mistakes.hpp"
#include "eventloop/coroutines/old_gcc.hpp"

namespace eventloop {

template <class T = void>
class Task;

namespace detail {

struct Frame;

// The coroutines that are awaiting each other, as functions on a thread's stack are calling each
// other.
struct CallStack {
  Frame* innermost = nullptr;  // The one to resume. Null when the outermost has returned.
  std::optional<Next> wait{};  // Set when that one has awaited a Next.
  bool is_cut_off = false;     // By a wind-down. From then on, each wait throws.
};

// Our record of one frame, which lives inside it. This is the part of a promise that is the same
// for every T. Task, which owns it, comes last in this file.
struct Frame : FrameRepair {
  // Answering suspend_always means "pause here". So a new coroutine runs none of its body yet.
  std::suspend_always initial_suspend(Place start = Place::here()) {
    place = start;
    return {};
  }
  std::suspend_always final_suspend() noexcept { return {}; }  // The frame stays, with the result.
  void unhandled_exception() { error = std::current_exception(); }

  // `co_await x` becomes three steps: await_transform(x) makes an "awaiter"; the coroutine pauses;
  // and when it is resumed, the awaiter's await_resume() gives the value of the whole expression.
  struct NextAwaiter : std::suspend_always {
    void await_resume() const;
    const Frame& frame;
  };

  template <class T>
  struct TaskAwaiter : std::suspend_always {
    T await_resume() const { return task.take_result(); }
    Task<T>& task;
  };

  // Awaiting a Next stores it in stack->wait, for the loop. Awaiting a Task makes that the
  // innermost coroutine. Either way we pause, and TaskEvent::resume() sees what to do next.
  NextAwaiter await_transform(Next next, Place at = Place::here());

  template <class T>
  TaskAwaiter<T> await_transform(Task<T>& task, Place at = Place::here()) {
    place = at;
    task.frame().push_onto(*stack);
    return TaskAwaiter<T>{{}, task};  // The {} is for its base class.
  }

  template <class T>
  TaskAwaiter<T> await_transform(Task<T>&& task, Place at = Place::here()) {
    return await_transform(task, at);  // A temporary lasts until the co_await is over.
  }

  void push_onto(CallStack& call_stack);

  // Destroys the frame. If the coroutine has not finished, that cancels it: its locals are
  // destroyed where it is paused, and with them any Task that it is awaiting.
  void destroy();
  static bool is_cancelling();  // True for the destructors of those locals.

  std::coroutine_handle<> handle;  // The compiler's pointer to the frame, to resume it by.
  CallStack* stack = nullptr;      // Null until it is awaited.
  Frame* caller = nullptr;
  Place place;  // Where it is paused.
  std::exception_ptr error;
};

// co_return calls one of these. C++ wants another name when there is no value.
template <class T>
struct Outcome : Frame {
  void return_value(T&& returned) { value.emplace(std::move(returned)); }
  void return_value(const T& returned) { value.emplace(returned); }
  std::optional<T> value;
};

template <>
struct Outcome<void> : Frame {
  void return_void() {}
};

// Calling a coroutine makes its frame and promise, and gives the caller get_return_object().
template <class T, class... Parameters>
struct Promise : Outcome<T> {
  Task<T> get_return_object() {
    refuse_lambda_with_captures<Task<T>, Parameters...>();
    this->handle = this->repaired(std::coroutine_handle<Promise>::from_promise(*this));
    return Task<T>{*this};
  }
};

}  // namespace detail

template <class T>
class [[nodiscard("a Task does nothing until you co_await it, or add<TaskEvent>() it")]] Task {
 public:
  Task() = default;
  Task(Task && other) noexcept : promise_(std::exchange(other.promise_, nullptr)) {}
  Task& operator=(Task other) noexcept {
    std::swap(promise_, other.promise_);  // The old frame goes with `other`.
    return *this;
  }
  ~Task() {
    if (promise_ != nullptr) promise_->destroy();
  }

  // The rest is for the library.
  explicit Task(detail::Outcome<T> & promise) : promise_(&promise) {}

  detail::Frame& frame() const {
    if (promise_ == nullptr) detail::task_was_used_up();
    return *promise_;
  }

  T take_result() {  // Once it has finished.
    if (promise_->error) std::rethrow_exception(promise_->error);
    if constexpr (!std::is_void_v<T>) return std::move(*promise_->value);
  }

 private:
  detail::Outcome<T>* promise_ = nullptr;
};

}  // namespace eventloop

// This tells the compiler which promise goes with a coroutine that returns a Task.
template <class T, class... Parameters>
struct std::coroutine_traits<eventloop::Task<T>, Parameters...> {
  using promise_type = eventloop::detail::Promise<T, Parameters...>;
};
