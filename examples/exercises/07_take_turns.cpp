// Chapter 7. Sum does all its work in one tick, and nothing else can run meanwhile. Make it add at
// most 1000 numbers in each tick.

#include <eventloop/eventloop.hpp>

#include "expect.hpp"

using namespace eventloop;
using namespace std::chrono_literals;

long total = 0;

class Sum : public Event {
  Next tick() override {
    while (next_ <= 100'000) total += next_++;
    return Next::done();
  }

  long next_ = 1;
};

int main() {
  EventLoop loop{Time::Virtual};
  int other_turns = 0;
  loop.add<IntervalEvent>(0ms, [&] { ++other_turns; })->keep_loop_alive(false);
  loop.add<Sum>();
  loop.run();

  expect(total == 5'000'050'000, "The sum is wrong: " + std::to_string(total));
  expect(other_turns >= 100,
         "Turns for the other event: " + std::to_string(other_turns) + ". It should get 100.");
}
