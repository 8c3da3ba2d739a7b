#include "eventloop/coroutines/mistakes.hpp"

#include <cstdio>
#include <exception>
#include <stdexcept>

namespace eventloop::detail {

void task_was_used_up() {
  throw std::logic_error("a Task runs only once: call its function again for a new one");
}

void connection_has_two_readers() {
  throw std::logic_error(
      "two tasks are reading one Connection: let one read, and hand on what the other needs");
}

void task_was_never_awaited(const Place& place) {
  if (std::uncaught_exceptions() > 0) return;  // Its turn had not yet come.
  std::fprintf(stderr,
               "eventloop: the Task from %s() was never awaited, so it did nothing: write co_await "
               "before the call, or add<TaskEvent>() it\n",
               place.function);
}

}  // namespace eventloop::detail
