// A background timer should not be waited for, and a callback should be able to add an event.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int main() try {
  EventLoop loop{Time::Virtual};
  loop.add<TimerEvent>(1h, [] { std::cout << "an hour has passed\n"; })->keep_loop_alive(false);
  loop.add<TimerEvent>(1s, [] { std::cout << "the work is done\n"; });
  loop.run();
  loop.add<TimerEvent>(1s, [] { add<TimerEvent>(1s, [] { std::cout << "more work is done\n"; }); });
  loop.run();
} catch (const std::exception& error) {
  std::cout << "caught: " << error.what() << '\n';
}
