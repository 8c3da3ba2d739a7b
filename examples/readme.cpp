// The program in the README: a timer fires while a child process runs.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  EventLoop loop;
  loop.add<ProcessEvent>(Command{{"sh", "-c", "sleep 0.5; echo third"}},
                         [](Result<ProcessOutput> child) { std::cout << child.value().out; });
  loop.add<TimerEvent>(100ms, [] { std::cout << "second\n"; });
  std::cout << "first\n";
  loop.run();
}
