// One slow callback makes everything else late. The trace points it out: EVENTLOOP_TRACE=1.

#include <iostream>
#include <thread>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  EventLoop loop;
  const TimePoint began = loop.now();
  int beats = 0;
  loop.add<IntervalEvent>(200ms, [&](IntervalEvent& self) {
    std::cout << "beat at " << (loop.now() - began) / 1ms << " ms\n";
    if (++beats == 4) self.cancel();
  });
  loop.add<TimerEvent>(300ms, [] { std::this_thread::sleep_for(420ms); });  // Stands for slow work.
  loop.run();
}
