// Chapter 1. The timer is set, but it never rings. Make ring_after() return once it has rung.

#include <eventloop/eventloop.hpp>

using namespace eventloop;

void ring();  // The check, which is included below, has this and main().

void ring_after(EventLoop& loop, Duration delay) {
  loop.add<TimerEvent>(delay, [] { ring(); });
}

#include "checks/01_ring.hpp"
