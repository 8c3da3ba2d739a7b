// Chapter 14. download() fails now and then, and download_patiently() gives up at once.
//
// - Try up to four times, and return the first text that comes.
// - Before the second try, wait 1 s. Double that for each further one. Never block the loop.
// - If the fourth try throws too, let its exception out, with no further wait.
// - The caller's `name` may have changed, or be gone, by the time that your task runs.

#include <eventloop/coroutines/coroutines.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

// The check has this: a pretend download, which throws a std::runtime_error when it fails.
Task<std::string> download(std::string name);

Task<std::string> download_patiently(const std::string& name) { co_return co_await download(name); }

#include "checks/15_try_again.hpp"
