// co_await over our callbacks. The compiler cuts a coroutine in two at each co_await, and the rest
// of the function becomes the callback. The loop underneath is unchanged.

#include <coroutine>
#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

// What a coroutine returns. This kind starts at once, and frees itself at its end.
struct Task {
  struct promise_type {
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
};

// Owns a coroutine that is waiting. If its event is cancelled, the callback is dropped, this goes
// with it, and the coroutine's locals are destroyed.
struct Suspended {
  std::coroutine_handle<> coroutine;
  ~Suspended() {
    if (coroutine) coroutine.destroy();
  }
};

// co_await on one of these calls `begin` with a callback, and goes on when that is called.
template <class T>
class Await {
 public:
  using Begin = std::function<void(std::function<void(T)>)>;
  explicit Await(Begin begin) : begin_(std::move(begin)) {}

  bool await_ready() const { return false; }
  void await_suspend(std::coroutine_handle<> coroutine) {
    const auto suspended = std::make_shared<Suspended>();
    begin_([this, suspended](T value) {
      value_ = std::move(value);
      std::exchange(suspended->coroutine, nullptr).resume();
    });
    suspended->coroutine = coroutine;  // In time, because no callback runs inside add().
  }
  T await_resume() { return std::move(*value_); }

 private:
  Begin begin_;
  std::optional<T> value_;
};

Await<bool> sleep_for(Duration delay) {
  return Await<bool>{[delay](auto then) { add<TimerEvent>(delay, [then] { then(true); }); }};
}

Await<Result<ProcessOutput>> shell(const char* script) {
  const Command command{{"sh", "-c", script}};
  return Await<Result<ProcessOutput>>{[command](auto then) { add<ProcessEvent>(command, then); }};
}

Task count_to_two() {
  for (int count = 1; count <= 2; ++count) {
    co_await sleep_for(100ms);
    std::cout << count << '\n';
  }
}

Task ask_a_child() {
  const Result<ProcessOutput> child = co_await shell("sleep 0.6; echo hello");
  std::cout << child.value().out;
}

int main() {
  EventLoop loop;
  loop.run([] {
    ask_a_child();
    count_to_two();
  });
}
