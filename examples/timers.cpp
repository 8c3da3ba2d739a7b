// Timers fire in deadline order, whatever order they were added in, and can be moved or cancelled.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  EventLoop loop;
  loop.add<TimerEvent>(200ms, [] { std::cout << "200 ms\n"; });
  loop.add<TimerEvent>(100ms, [] { std::cout << "100 ms\n"; });
  loop.add<TimerEvent>(0ms, [] { std::cout << "0 ms: soon, but not now\n"; });

  const auto moved = loop.add<TimerEvent>(50ms, [] { std::cout << "50 ms, moved to 300 ms\n"; });
  moved->restart(300ms);

  const auto cancelled = loop.add<TimerEvent>(150ms, [] { std::cout << "never\n"; });
  cancelled->cancel();

  std::cout << "main goes first\n";
  loop.run();
}
