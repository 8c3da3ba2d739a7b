// Chapter 15. The main server is sometimes very slow, and look_up() just waits for it.
//
// - If it has not answered after 1 s, ask the "spare" server too. The main one may still be first.
// - Return the first answer. If a server throws first, let that exception out.
// - If there is no answer 5 s after the start, return nothing.
// - When look_up() ends, or is cancelled, no question may still be open.

#include <eventloop/coroutines/coroutines.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

// The check has this: a pretend server, which is "main" or "spare".
Task<std::string> ask(std::string server);

Task<std::optional<std::string>> look_up() { co_return co_await ask("main"); }

#include "checks/16_spare_server.hpp"
