// One descriptor is always busy. A pass should cost the same however many others are quiet.

#include <sys/eventfd.h>

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

// An eventfd is a counter in the kernel, and is readable while it is not zero.
class Reader : public Event {
 public:
  explicit Reader(unsigned count) : counter_(::eventfd(count, 0)) {}

 private:
  Next tick() override { return Next::when_readable(counter_); }

  Fd counter_;
};

int main() {
  for (const int quiet : {0, 900}) {
    EventLoop loop;
    for (int i = 0; i < quiet; ++i) loop.add<Reader>(0);
    loop.add<Reader>(1);
    loop.step();
    const TimePoint began = loop.now();
    for (int pass = 0; pass < 1000; ++pass) loop.step();
    std::cout << "beside " << quiet << ", a pass takes " << (loop.now() - began) / 1000 / 1ns
              << " ns\n";
  }
}
