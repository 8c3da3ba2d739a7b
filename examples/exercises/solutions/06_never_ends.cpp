// A solution to ../06_never_ends.cpp.

#include <eventloop/eventloop.hpp>

#include "../expect.hpp"

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  EventLoop loop;
  int dots = 0;
  bool downloaded = false;
  const auto progress = loop.add<IntervalEvent>(10ms, [&] { ++dots; });
  loop.add<TimerEvent>(50ms, [&] {
    downloaded = true;
    progress->cancel();
  });
  loop.run();

  expect(downloaded && dots > 0, "The download must finish, and show progress while it runs.");
  expect(loop.pending().empty(), "run() was cut short: an event is still keeping the loop alive.");
}
