// Why stage 7: with callbacks, whoever wins a race must remember to cancel the loser.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  EventLoop loop;
  loop.add<TimerEvent>(100ms, [] { std::cout << "the answer is 42\n"; });
  loop.add<TimerEvent>(300ms, [] { std::cout << "no answer in time: giving up\n"; });
  loop.run();
}
