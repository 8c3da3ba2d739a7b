// Three commands run at once, so together they take only as long as the slowest.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;

int main() {
  EventLoop loop;
  for (const std::string seconds : {"0.9", "0.1", "0.5"}) {
    loop.add<ProcessEvent>(Command{{"sleep", seconds}}, [seconds](Result<ProcessOutput> child) {
      std::cout << "sleep " << seconds << ": " << child.value().status << '\n';
    });
  }
  loop.run();
}
