// A solution to ../01_ring.cpp.

#include <eventloop/eventloop.hpp>

using namespace eventloop;

void ring();  // The check, which is included below, has this and main().

void ring_after(EventLoop& loop, Duration delay) {
  loop.add<TimerEvent>(delay, [] { ring(); });
  loop.run();
}

#include "../checks/01_ring.hpp"
