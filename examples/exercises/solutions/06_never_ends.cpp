// A solution to ../06_never_ends.cpp.

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

// The check has these.
void start_download(EventLoop& loop, const std::function<void()>& when_finished);
void show_dot();
void show_finished();

void download_with_dots(EventLoop& loop) {
  const auto dots = loop.add<IntervalEvent>(10ms, [] { show_dot(); });
  start_download(loop, [dots] {
    dots->cancel();
    show_finished();
  });
}

#include "../checks/06_never_ends.hpp"
