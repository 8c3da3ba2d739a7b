// A doorbell is rung after 200 ms. It should be ticked once, when there is something to read.

#include <sys/eventfd.h>

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

// An eventfd is a counter in the kernel, and is readable while it is not zero.
class Doorbell : public Event {
 public:
  void ring() { ::eventfd_write(button_.get(), 1); }

 private:
  Next start() override { return Next::when_readable(button_); }

  Next tick() override {
    ++ticks_;
    eventfd_t rings = 0;
    return ::eventfd_read(button_.get(), &rings) == 0 ? Next::done() : Next::when_readable(button_);
  }

  void trigger() override { std::cout << "ding dong\nticks: " << ticks_ << '\n'; }

  Fd button_{::eventfd(0, EFD_NONBLOCK)};
  long ticks_ = 0;
};

int main() {
  EventLoop loop;
  const auto doorbell = loop.add<Doorbell>();
  loop.add<TimerEvent>(200ms, [doorbell] { doorbell->ring(); });
  loop.run();
}
