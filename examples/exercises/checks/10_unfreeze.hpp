// The check for ../10_unfreeze.cpp, which includes it.

#include "expect.hpp"

// On the real clock, since two loops do not share a virtual one. Only the order is judged.
void check_the_doorbell() {
  EventLoop loop;
  const TimePoint began = loop.now();
  bool cooking = false;
  loop.add<TimerEvent>(0ms, [&] {
    loop.add<TimerEvent>(100ms, [&] {
      expect(cooking, "The doorbell rang at 100 ms, and was not answered until " +
                          in_ms(loop.now() - began) + ". The egg, of 400 ms, was done first.");
      loop.quit();
    });
    cooking = true;
    const TimePoint put_on = loop.now();
    boil_egg(400ms, [&, put_on] {
      expect(loop.now() - put_on >= 400ms,
             "The egg is raw: `then` was called before `time` had passed.");
      cooking = false;
    });
  });
  loop.run();
}

void check_three_eggs() {
  EventLoop loop{Time::Virtual};
  const TimePoint began = loop.now();
  std::string story;
  std::function<void()> then;
  loop.run([&] {
    for (const Duration time : {900ms, 250ms, 600ms}) {
      then = [&, time] { story += in_ms(time) + " at " + in_ms(loop.now() - began) + ". "; };
      boil_egg(time, then);
    }
    then = [] { fail("It kept only the address of `then`, and the caller has moved on."); };
  });
  expect_same("Three eggs at once", "250 ms at 250 ms. 600 ms at 600 ms. 900 ms at 900 ms. ",
              story);
}

int main() {
  check_the_doorbell();
  check_three_eggs();
  return solved();
}
