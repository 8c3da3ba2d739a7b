// The check for ../01_ring.cpp, which includes it.

#include "expect.hpp"

int rings = 0;
std::function<void()> listen_to_ring;

void ring() {
  ++rings;
  listen_to_ring();
}

int main() {
  for (const Duration delay : {100ms, 7ms, 2500ms}) {
    EventLoop loop{Time::Virtual};
    const TimePoint began = loop.now();
    rings = 0;
    listen_to_ring = [&] {
      expect(loop.now() > began,
             "When it rang, no time had passed on the loop that you were given.");
      expect_same("When it rang", in_ms(delay), in_ms(loop.now() - began));
    };
    loop.add<TimerEvent>(delay / 2, [] {});  // So that one pass is not enough.
    ring_after(loop, delay);
    expect(rings > 0, "ring_after() has returned, and the timer has not rung.");
    expect(rings == 1, "It rang more than once.");
  }
  return solved();
}
