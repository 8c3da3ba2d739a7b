// Chapter 2: three waits, one after another.

#include <thread>

#include "stopwatch.hpp"

void cook(const std::string& dish, Clock::duration time) {
  say(dish + " on");
  std::this_thread::sleep_for(time);
  say(dish + " ready");
}

int main() {
  cook("eggs", 600ms);
  cook("tea", 200ms);
  cook("toast", 400ms);
}
