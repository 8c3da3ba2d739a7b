// A solution to ../15_try_again.cpp.

#include <eventloop/coroutines/coroutines.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

Task<std::string> download(std::string name);

// By value, so that the frame has a copy of its own.
Task<std::string> download_patiently(std::string name) {
  Duration delay = 1s;
  for (int tries = 1;; ++tries) {
    try {
      co_return co_await download(name);
    } catch (const std::runtime_error&) {
      if (tries == 4) throw;
    }
    co_await sleep_for(delay);  // C++ allows no co_await inside a catch.
    delay *= 2;
  }
}

#include "../checks/15_try_again.hpp"
