// On virtual time the loop jumps to each deadline instead of sleeping: a week passes at once.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  EventLoop loop{Time::Virtual};
  int backups = 0;
  loop.add<IntervalEvent>(1h, [&] { ++backups; });
  loop.add<TimerEvent>(7 * 24h, [&] { loop.quit(); });
  loop.run();
  std::cout << backups << " backups in a week\n";
}
