// Chapter 9. boil_egg() waits in a loop of its own, so the doorbell goes unanswered meanwhile.
// Make it call `then` after 3 minutes without a second loop.

#include <eventloop/eventloop.hpp>

#include "expect.hpp"

using namespace eventloop;
using namespace std::chrono_literals;

void boil_egg(const std::function<void()>& then) {
  EventLoop inner{Time::Virtual};
  inner.add<TimerEvent>(3min, [] {});
  inner.run();
  then();
}

int main() {
  EventLoop loop{Time::Virtual};
  std::string story;
  loop.add<TimerEvent>(0min, [&] { boil_egg([&] { story += "egg "; }); });
  loop.add<TimerEvent>(1min, [&] { story += "doorbell "; });
  loop.run();

  expect(story == "doorbell egg ", "Wanted: doorbell egg\nGot:    " + story);
}
