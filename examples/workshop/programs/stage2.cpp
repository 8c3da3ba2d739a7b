// A timer should ring, and then let go of what its callback captured.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  EventLoop loop;
  const auto sound = std::make_shared<std::string>("ring");
  const auto timer = loop.add<TimerEvent>(10ms, [sound] { std::cout << *sound << '\n'; });
  loop.run();
  std::cout << "owners of the sound: " << sound.use_count() << '\n';
}
