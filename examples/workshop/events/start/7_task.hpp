// Stage 7: coroutines, and the event that runs one.
#pragma once

#include <coroutine>

#include "examples/workshop/events/given.hpp"

class Task {};

class TaskRunner : public Event {
 public:
  TaskRunner(Task /*task*/, std::function<void()> on_done) : on_done_(std::move(on_done)) {}

 private:
  Next tick() override { return Next::done(); }

  std::function<void()> on_done_;
};

inline Task sleep_for(Duration /*delay*/) { return {}; }

inline Task race(Task /*a*/, Task /*b*/) { return {}; }
