// A solution to ../01_ring.cpp.

#include <eventloop/eventloop.hpp>

#include "../expect.hpp"

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  EventLoop loop;
  bool rang = false;
  loop.add<TimerEvent>(10ms, [&] { rang = true; });
  loop.run();

  expect(rang, "The timer has not rung.");
}
