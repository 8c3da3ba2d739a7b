// Awaiting several tasks at once. Whichever are still running when the answer is known are
// cancelled, before the one who awaits them goes on.
//
//   const std::vector<std::string> both = co_await all(read_file("a"), read_file("b"));
//   const std::string first = co_await race(ask(one_server), ask(another));
//   const std::optional<std::string> in_time = co_await within(1s, ask(server));
#pragma once

#include <stdexcept>

#include "eventloop/coroutines/branches.hpp"
#include "eventloop/coroutines/waits.hpp"

namespace eventloop {

// The first value or exception.
template <class T>
Task<T> race(std::vector<Task<T>> tasks) {
  if (tasks.empty()) throw std::invalid_argument("race() needs at least one task");
  detail::Branches branches{1};
  for (Task<T>& task : tasks) branches.add(task);
  while (!branches.are_decided()) co_await Next::when_woken();
  co_return tasks[branches.last_to_finish()].take_result();
}

// Every value, in the order given, or the first exception. Tasks with no value give no vector.
template <class T, class Values = std::conditional_t<std::is_void_v<T>, void, std::vector<T>>>
Task<Values> all(std::vector<Task<T>> tasks) {
  detail::Branches branches{tasks.size()};
  for (Task<T>& task : tasks) branches.add(task);
  while (!branches.are_decided()) co_await Next::when_woken();
  branches.throw_any_exception();
  if constexpr (!std::is_void_v<T>) {
    Values values;
    values.reserve(tasks.size());
    for (Task<T>& task : tasks) values.push_back(task.take_result());
    co_return values;
  }
}

// The task's value, or nothing if it was cancelled for being late. For a Task<>, true or false.
template <class T, class InTime = std::conditional_t<std::is_void_v<T>, bool, std::optional<T>>>
Task<InTime> within(Delay delay, Task<T> task) {
  Task<> clock = sleep_for(delay);
  detail::Branches branches{1, detail::Branches::Kind::TaskAndItsClock};
  branches.add(task);
  branches.add(clock);
  while (!branches.are_decided()) co_await Next::when_woken();
  branches.throw_any_exception();
  const bool was_in_time = branches.last_to_finish() == 0;
  if constexpr (std::is_void_v<T>) {
    co_return was_in_time;
  } else {
    co_return was_in_time ? InTime{std::in_place, task.take_result()} : InTime{};
  }
}

// The same, for tasks that are listed one by one.
namespace detail {

template <class T, class... Others>
std::vector<Task<T>> to_vector(Task<T> first, Task<Others>... others) {
  static_assert((std::is_same_v<T, Others> && ...),
                "these tasks must all give the same type: for a timeout, use within()");
  std::vector<Task<T>> tasks;
  tasks.push_back(std::move(first));
  if constexpr ((std::is_same_v<T, Others> && ...)) (tasks.push_back(std::move(others)), ...);
  return tasks;
}

}  // namespace detail

template <class... T>
auto race(Task<T>... tasks) {
  return race(detail::to_vector(std::move(tasks)...));
}

template <class... T>
auto all(Task<T>... tasks) {
  return all(detail::to_vector(std::move(tasks)...));
}

}  // namespace eventloop
