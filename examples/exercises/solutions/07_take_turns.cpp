// A solution to ../07_take_turns.cpp.

#include <eventloop/eventloop.hpp>

#include "../expect.hpp"

using namespace eventloop;

long total = 0;
long numbers_added = 0;

void add_to_total(long number) {
  total += number;
  ++numbers_added;
}

class Sum : public Event {
  Next tick() override {
    for (int i = 0; i < 1000 && next_ <= 100'000; ++i) add_to_total(next_++);
    return next_ <= 100'000 ? Next::again() : Next::done();
  }

  long next_ = 1;
};

int main() {
  EventLoop loop{Time::Virtual};
  loop.add<Sum>();
  for (bool more = true; more; numbers_added = 0) {
    more = loop.step();  // One pass.
    expect(numbers_added <= 1000, "One tick added " + std::to_string(numbers_added) + " numbers.");
  }

  expect(total == 5'000'050'000, "The sum is wrong: " + std::to_string(total));
}
