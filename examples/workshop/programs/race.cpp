// Times four kinds of work, for `make workshop-race`. Each line is a figure and what it measures.

#include <sys/eventfd.h>

#include <ctime>
#include <iostream>
#include <random>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

namespace {

void report_cpu(const char* what, const std::function<void(EventLoop&)>& work) {
  const std::clock_t began = std::clock();
  EventLoop loop;
  work(loop);
  std::cout << (std::clock() - began) * 1000 / CLOCKS_PER_SEC << " ms of CPU for " << what << '\n';
}

void add_timers(EventLoop& loop, int count) {
  std::minstd_rand random;
  for (int i = 0; i < count; ++i) loop.add<TimerEvent>(random() % 200'000 * 1us, [] {});
}

// Its eventfd is never read, so it is readable in every pass.
class Busy : public Event {
  Next tick() override { return --left_ == 0 ? Next::done() : Next::when_readable(counter_); }

  Fd counter_{::eventfd(1, 0)};
  int left_ = 10'000;
};

}  // namespace

int main() {
  report_cpu("a million ticks on 100 descriptors", [](EventLoop& loop) {
    for (int i = 0; i < 100; ++i) loop.add<Busy>();
    loop.run();
  });
  report_cpu("a million timers", [](EventLoop& loop) {
    add_timers(loop, 1'000'000);
    loop.run();
  });
  int passes = 1;
  report_cpu("10,000 timers within 200 ms", [&](EventLoop& loop) {
    add_timers(loop, 10'000);
    while (loop.step()) ++passes;
  });
  std::cout << passes << " passes for those 10,000\n";
}
