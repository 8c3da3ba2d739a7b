// The check for ../06_never_ends.cpp, which includes it.

#include "expect.hpp"

Duration download_takes;
std::string screen;

void start_download(EventLoop& loop, const std::function<void()>& when_finished) {
  loop.add<TimerEvent>(download_takes, when_finished);
}

void show_dot() { screen += '.'; }
void show_finished() { screen += "finished"; }

int main() {
  for (const int dots : {5, 12, 0, 31}) {
    EventLoop loop{Time::Virtual};
    download_takes = dots * 10ms + 5ms;
    screen.clear();
    const auto too_long = loop.add<TimerEvent>(download_takes + 100ms, [] {
      fail("run() has not returned, 100 ms after the download: " + screen +
           "\nIf you did cancel it, capture its pointer by copy, and not with [&]."
           "\nTo see who is left: make debug EXAMPLE=06_never_ends"
           "\nand type: break show_finished, continue, pending. The timers are the check's own.");
    });
    too_long->keep_loop_alive(false);
    bool the_rest_ran = false;  // What else is in the loop must not suffer.
    loop.add<TimerEvent>(download_takes + 1ms, [&] { the_rest_ran = true; });

    download_with_dots(loop);
    loop.run();

    expect(the_rest_ran, "run() was cut short, and the program's other events never ran.");
    expect_same("A download of " + in_ms(download_takes),
                std::string(std::size_t(dots), '.') + "finished", screen);
  }
  return solved();
}
