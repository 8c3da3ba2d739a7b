// A read with a timeout is two events in a race: whichever ends first cancels the other.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  EventLoop loop;
  std::shared_ptr<Event> read;

  const auto timeout = loop.add<TimerEvent>(3s, [&] {
    std::cout << "too slow\n";
    read->cancel();
  });

  const auto greet = [&](std::string_view name) {
    std::cout << "hello, " << name << '\n';
    read->cancel();  // One line is enough.
    timeout->cancel();
  };
  read = loop.add<ReadLinesEvent>("/dev/stdin", greet);

  std::cout << "your name, within 3 seconds?" << std::endl;
  loop.run();
}
