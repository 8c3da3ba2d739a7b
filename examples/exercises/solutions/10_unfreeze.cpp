// A solution to ../10_unfreeze.cpp.

#include <eventloop/eventloop.hpp>

#include "../expect.hpp"

using namespace eventloop;
using namespace std::chrono_literals;

void boil_egg(const std::function<void()>& then) { add<TimerEvent>(3min, then); }

int main() {
  EventLoop loop{Time::Virtual};
  std::string story;
  const TimePoint began = loop.now();
  const auto note = [&](const std::string& what) {
    story += what + " at " + std::to_string((loop.now() - began) / 1min) + " min. ";
  };
  loop.add<TimerEvent>(0min, [&] { boil_egg([&] { note("egg"); }); });
  loop.add<TimerEvent>(1min, [&] { note("doorbell"); });
  loop.run();

  const std::string wanted = "doorbell at 1 min. egg at 3 min. ";
  expect(story == wanted, "Wanted: " + wanted + "\nGot:    " + story);
}
