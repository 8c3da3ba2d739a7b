// An answer comes in time, so its timeout is cancelled.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  EventLoop loop{Time::Virtual};
  const auto timeout = loop.add<TimerEvent>(5s, [] { std::cout << "timed out\n"; });
  loop.add<TimerEvent>(1s, [timeout] {
    std::cout << "the answer came\n";
    timeout->cancel();
  });
  loop.run();
}
