// Watches SIGINT and then receives one, as it would from Ctrl-C.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  EventLoop loop;
  loop.add<SignalEvent>(SIGINT, [] { std::cout << "the loop heard SIGINT\n"; });
  loop.add<TimerEvent>(0s, [] {
    std::raise(SIGINT);
    add<TimerEvent>(10ms, [] { std::cout << "the loop carried on\n"; });
  });
  loop.run();
}
