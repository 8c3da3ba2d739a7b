// Chapter 6 of the tutorial asks why this program does not end. Ctrl-C ends it.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  EventLoop loop;
  loop.add<IntervalEvent>(1h, [] { std::cout << "hourly backup\n"; });
  loop.add<TimerEvent>(100ms, [] { std::cout << "the work is done" << std::endl; });
  loop.run();
}
