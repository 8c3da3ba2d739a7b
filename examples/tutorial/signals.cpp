// Chapter 10: a signal becomes an ordinary callback, which winds the loop down.

#include <csignal>
#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;

int main() {
  EventLoop loop;
  loop.add<SignalEvent>(SIGINT, [&] {
    std::cout << "winding down\n";
    loop.wind_down();
  });
  loop.add<ProcessEvent>(Command{{"sleep", "1000"}}, [](Result<ProcessOutput> child) {
    std::cout << "the child: " << child.value().status << '\n';
  });
  std::raise(SIGINT);  // As if you had pressed Ctrl-C.
  std::cout << "the signal has come\n";
  loop.run();
}
