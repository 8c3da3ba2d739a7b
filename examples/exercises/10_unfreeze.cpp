// Chapter 9. boil_egg() waits in a loop of its own, so the doorbell goes unanswered meanwhile.
// Make it call `then` after `time` without a second loop. It is always called from a callback.

#include <eventloop/eventloop.hpp>

using namespace eventloop;

void boil_egg(Duration time, const std::function<void()>& then) {
  EventLoop inner;
  inner.add<TimerEvent>(time, [] {});
  inner.run();
  then();
}

#include "checks/10_unfreeze.hpp"
