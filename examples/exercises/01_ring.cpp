// Chapter 1. The timer is set, but it never rings. Make it ring.

#include <eventloop/eventloop.hpp>

#include "expect.hpp"

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  EventLoop loop;
  bool rang = false;
  loop.add<TimerEvent>(10ms, [&] { rang = true; });

  expect(rang, "The timer has not rung.");
}
