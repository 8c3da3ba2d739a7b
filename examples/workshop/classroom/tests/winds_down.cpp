// For the test of stored loops: it winds down, and shows what was waited for, and how long.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

class Job : public Event {
  Next start() override { return Next::at(loop().now() + 2s); }
  Next tick() override { return Next::done(); }
  void wind_down() override { std::cout << "told\n"; }
};

int main() {
  EventLoop loop{Time::Virtual};
  loop.add<Job>();
  loop.wind_down(1min);
  for (const std::string& name : loop.pending()) std::cout << "pending: " << name << '\n';
  loop.run();
  std::cout << "over after " << loop.now().time_since_epoch() / 1s << " s\n";
}
