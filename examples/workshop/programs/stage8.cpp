// A callback throws. That should end its own event, and the loop should be fit to run again.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  EventLoop loop{Time::Virtual};
  loop.add<IntervalEvent>(1s, [] { throw std::runtime_error("burnt toast"); });
  loop.add<TimerEvent>(2s, [] { std::cout << "the tea is ready\n"; });
  for (int run = 1; run <= 2; ++run) {
    try {
      loop.run();
      std::cout << "run() returned\n";
    } catch (const std::exception& error) {
      std::cout << "caught: " << error.what() << '\n';
    }
  }
}
