// Chapter 13, with a bug on purpose: it reports the error at once, and ends a minute later.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

void report(const std::system_error& error) { std::cout << error.what() << std::endl; }

int main() {
  EventLoop loop;
  const auto timeout = loop.add<TimerEvent>(1min, [] { std::cout << "too slow\n"; });
  loop.add<ReadFileEvent>("missing.txt", [&](Result<std::string> text) {
    if (!text) return report(text.error());
    timeout->cancel();
    std::cout << text.value();
  });
  loop.run();
}
