// A solution to ../16_spare_server.cpp.

#include <eventloop/coroutines/coroutines.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

Task<std::string> ask(std::string server);

// If this loses while it sleeps, the spare server is never troubled.
Task<std::string> ask_the_spare_later() {
  co_await sleep_for(1s);
  co_return co_await ask("spare");
}

Task<std::optional<std::string>> look_up() {
  co_return co_await within(5s, race(ask("main"), ask_the_spare_later()));
}

#include "../checks/16_spare_server.hpp"
