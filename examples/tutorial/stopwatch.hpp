// The little that the programs of chapters 2 to 5 share. None of them uses the library.
#pragma once

#include <chrono>
#include <cstdio>
#include <ctime>
#include <string>

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

inline const Clock::time_point program_began = Clock::now();

// Prints a line, with the time since the program began.
inline void say(const std::string& text) {
  std::printf("%4ld ms  %s\n", long((Clock::now() - program_began) / 1ms), text.c_str());
}

inline void say_the_cost(long passes) {
  std::printf("%ld passes, %ld ms of CPU\n", passes, std::clock() / (CLOCKS_PER_SEC / 1000));
}
