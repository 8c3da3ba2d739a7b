// Waiting for one timer should take one pass.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  EventLoop loop;
  loop.add<TimerEvent>(200ms, [] { std::cout << "ring\n"; });
  long passes = 1;
  while (loop.step()) ++passes;
  std::cout << "passes: " << passes << '\n';
}
