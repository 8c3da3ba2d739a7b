// A solution to ../07_take_turns.cpp.

#include <eventloop/eventloop.hpp>

#include "../expect.hpp"

using namespace eventloop;
using namespace std::chrono_literals;

long total = 0;

class Sum : public Event {
  Next tick() override {
    for (int i = 0; i < 1000 && next_ <= 100'000; ++i) total += next_++;
    return next_ <= 100'000 ? Next::again() : Next::done();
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
