// The loop is held up until three timers are all due. They should still fire soonest first.

#include <iostream>
#include <thread>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  EventLoop loop;
  loop.add<TimerEvent>(300ms, [] { std::cout << "300 ms\n"; });
  loop.add<TimerEvent>(100ms, [] { std::cout << "100 ms\n"; });
  loop.add<TimerEvent>(200ms, [] { std::cout << "200 ms\n"; });
  std::this_thread::sleep_for(310ms);
  loop.run();
}
