// A solution to ../10_unfreeze.cpp.

#include <eventloop/eventloop.hpp>

#include "../expect.hpp"

using namespace eventloop;
using namespace std::chrono_literals;

void boil_egg(const std::function<void()>& then) { add<TimerEvent>(3min, then); }

int main() {
  EventLoop loop{Time::Virtual};
  std::string story;
  loop.add<TimerEvent>(0min, [&] { boil_egg([&] { story += "egg "; }); });
  loop.add<TimerEvent>(1min, [&] { story += "doorbell "; });
  loop.run();

  expect(story == "doorbell egg ", "Wanted: doorbell egg\nGot:    " + story);
}
