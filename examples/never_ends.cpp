// Chapter 6 of the tutorial asks why this program does not end. Ctrl-C ends it.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  EventLoop loop;
  loop.add<IntervalEvent>(1s, [] { std::cout << "still here" << std::endl; });
  loop.add<TimerEvent>(100ms, [] { std::cout << "the work is done\n"; });
  loop.run();
}
