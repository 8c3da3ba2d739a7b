// What a callback may keep: an address that outlives it, a copy of its own, or a share.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  EventLoop loop{Time::Virtual};
  loop.add<TimerEvent>(0ms, [&loop] {
    const auto left = std::make_shared<int>(3);
    for (int lap = 1; lap <= 3; ++lap) {
      loop.add<TimerEvent>(
          lap * 10ms, [lap, left] { std::cout << "lap " << lap << ", " << --*left << " to go\n"; });
    }
  });
  loop.add<IntervalEvent>(200ms, [beats = 0](IntervalEvent& self) mutable {
    std::cout << "beat " << ++beats << '\n';
    if (beats == 2) self.cancel();
  });
  loop.run();
}
