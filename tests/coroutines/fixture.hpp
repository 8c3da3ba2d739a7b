// What the coroutine tests share.
#pragma once

#include <eventloop/coroutines/coroutines.hpp>

#include "tests/support/test.hpp"

// Says when it is destroyed.
struct Local {
  Local(Log& log, std::string name) : log(log), name(std::move(name)) {}
  Local(const Local&) = delete;
  ~Local() { log.push_back(name + " destroyed"); }
  Log& log;
  std::string name;
};

template <class T>
Task<> store(Task<T> task, std::optional<T>& value) {
  value.emplace(co_await task);
}

// Runs the loop with this task in it, and gives the task's value.
template <class T>
T value_of(EventLoop& loop, Task<T> task) {
  std::optional<T> value;
  loop.add<TaskEvent>(store(std::move(task), value));
  loop.run();
  return std::move(value.value());
}

inline void run(EventLoop& loop, Task<> task) {
  loop.add<TaskEvent>(std::move(task));
  loop.run();
}

inline Task<int> after(Duration delay, int value) {
  co_await sleep_for(delay);
  co_return value;
}

inline Task<int> fail_after(Duration delay) {
  co_await sleep_for(delay);
  throw std::runtime_error("oops");
}
