// Chapter 6. The download finishes, but the program does not. Show a dot every 10 ms while it
// lasts, and then let run() return by itself, without quit().

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

// The check has these.
void start_download(EventLoop& loop, const std::function<void()>& when_finished);
void show_dot();
void show_finished();

void download_with_dots(EventLoop& loop) {
  loop.add<IntervalEvent>(10ms, [] { show_dot(); });
  start_download(loop, [] { show_finished(); });
}

#include "checks/06_never_ends.hpp"
