// The smallest program with a loop: one timer.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  EventLoop loop;
  loop.add<TimerEvent>(100ms, [] {
    std::cout << "ring\n";  // The callback: the loop calls it when the time has come.
  });
  std::cout << "timer set\n";
  loop.run();
  std::cout << "all done\n";
}
