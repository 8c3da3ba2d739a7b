// A coroutine is a function that can pause. task.hpp makes one an Event, so the loop runs it beside
// the others, and knows nothing of coroutines.

#include <iostream>

#include <eventloop/eventloop.hpp>

#include "task.hpp"

using namespace eventloop;
using namespace std::chrono_literals;

Coroutine count_to_two() {
  for (int count = 1; count <= 2; ++count) {
    co_await Next::at(EventLoop::current().now() + 100ms);
    std::cout << count << '\n';
  }
}

Coroutine ask_a_child() {
  const Command command{{"sh", "-c", "sleep 0.6; echo hello"}};
  const auto child = co_await Await<ProcessEvent, Result<ProcessOutput>>(command);
  std::cout << child.value().out;
}

int main() {
  EventLoop loop;
  loop.add<Task>(ask_a_child());
  loop.add<Task>(count_to_two());
  loop.run();
}
