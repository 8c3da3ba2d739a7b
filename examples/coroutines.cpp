// A coroutine is a function that can pause, at each co_await. It reads from top to bottom, as if it
// blocked, but while it is paused the loop runs the other events: here, a timer.

#include <iostream>

#include <eventloop/coroutines/coroutines.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

Task<std::string> ask_a_child() {
  const Command command{{"echo", "hello"}};
  const ProcessOutput child = co_await run_child(command);
  co_return child.out;
}

Task<> greet() {
  std::cout << "task:  going to sleep\n";
  co_await sleep_for(300ms);
  std::cout << "task:  awake\n";
  const std::string answer = co_await ask_a_child();
  std::cout << "task:  the child says " << answer;
}

int main() {
  EventLoop loop;
  loop.add<TaskEvent>(greet());
  loop.add<TimerEvent>(100ms, [] { std::cout << "timer: the loop is free\n"; });
  loop.run();
}
