// An Event of your own. tick() does a little, then says when it is worth being asked again.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

class Countdown : public Event {
  Next start() override { return Next::at(next_count_ = loop().now()); }

  Next tick() override {
    if (loop().now() < next_count_) return Next::at(next_count_);  // A tick may come early.
    if (left_ == 0) return Next::done();
    std::cout << left_-- << '\n';
    next_count_ += 200ms;
    return Next::at(next_count_);
  }

  void trigger() override { std::cout << "lift-off\n"; }

  int left_ = 3;
  TimePoint next_count_;
};

int main() {
  EventLoop loop;
  loop.add<Countdown>();
  loop.run();
}
