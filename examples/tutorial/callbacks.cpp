// Chapter 14: ../coroutines.cpp, written with callbacks.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

void greet() {
  std::cout << "task:  going to sleep\n";
  add<TimerEvent>(300ms, [] {
    std::cout << "task:  awake\n";
    add<ProcessEvent>(Command{{"echo", "hello"}}, [](Result<ProcessOutput> child) {
      std::cout << "task:  the child says " << child.value().out;
    });
  });
}

int main() {
  EventLoop loop;
  loop.add<TimerEvent>(100ms, [] { std::cout << "timer: the loop is free\n"; });
  loop.run(greet);
}
