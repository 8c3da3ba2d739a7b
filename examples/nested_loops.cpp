// A second loop inside a callback turns "call me back" into "wait here". The price is that the
// outer loop is frozen meanwhile.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

std::string output_of(const Command& command) {
  std::string output;
  EventLoop inner;
  inner.add<ProcessEvent>(command,
                          [&](Result<ProcessOutput> child) { output = child.value().out; });
  inner.run();
  return output;
}

int main() {
  EventLoop outer;
  outer.add<TimerEvent>(100ms, [] {
    std::cout << "asking at 100 ms\n";
    std::cout << output_of(Command{{"sh", "-c", "sleep 0.3; echo answer at 400 ms"}});
  });
  outer.add<TimerEvent>(200ms, [] { std::cout << "timer due at 200 ms\n"; });
  outer.run();
}
