// One thread reads a file, runs a child process and fires timers, all at the same time.
// To watch the loop do it: EVENTLOOP_TRACE=1 make run

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  EventLoop loop;

  loop.add<ProcessEvent>(
      Command{{"sh", "-c", "sleep 1; echo hello"}},
      [](Result<ProcessOutput> child) { std::cout << "child: " << child.value().out; });

  int beats = 0;
  loop.add<IntervalEvent>(200ms, [&](IntervalEvent& self) {
    std::cout << "timer: beat " << ++beats << '\n';
    if (beats == 3) self.cancel();
  });

  loop.add<ReadFileEvent>("README.md", [](Result<std::string> file) {
    const std::string& text = file.value();
    std::cout << "file:  " << text.substr(0, text.find('\n')) << '\n';
  });

  std::cout << "main:  three events added\n";
  loop.run();
  std::cout << "main:  nothing left to wait for\n";
}
