// Runs shell commands one after another. One that fails is tried again, after longer and longer
// pauses, and one deadline covers them all. Each is told which try this is, in $ATTEMPT.
// Usage: retry [SECONDS COMMAND...]

#include <iostream>

#include <eventloop/coroutines/coroutines.hpp>

#include "number.hpp"

using namespace eventloop;
using namespace std::chrono_literals;

Task<> run_until_it_succeeds(std::string script) {
  std::chrono::milliseconds pause = 100ms;
  for (int attempt = 1;; ++attempt) {
    const Command command{.argv = {"sh", "-c", script},
                          .env = {{"ATTEMPT", std::to_string(attempt)}},
                          .out = Redirect::inherit(),
                          .err = Redirect::inherit()};
    const ProcessOutput run = co_await run_child(command);
    if (run.status.ok()) co_return;
    std::cerr << script << ": " << run.status << "; again in " << pause.count() << " ms\n";
    co_await sleep_for(pause);
    pause = std::min(2 * pause, 5000ms);
  }
}

Task<> run_in_order(std::vector<std::string> scripts) {
  for (const std::string& script : scripts) {
    co_await run_until_it_succeeds(script);
  }
}

// The two above know nothing of the deadline. It cancels them wherever they are paused: a sleep
// ends, and a child is killed.
Task<> run_in_time(std::chrono::seconds limit, std::vector<std::string> scripts) {
  const bool was_in_time = co_await within(limit, run_in_order(std::move(scripts)));
  if (!was_in_time) throw std::runtime_error("gave up after " + std::to_string(limit / 1s) + " s");
}

int main(int argc, char** argv) try {
  const std::optional<int> seconds = argc > 1 ? number_in<int>(argv[1]) : 30;
  if (argc == 2 || seconds <= 0) throw std::invalid_argument("usage: retry [SECONDS COMMAND...]");
  std::vector<std::string> scripts{"echo built", "test $ATTEMPT = 3", "echo released"};
  if (argc > 2) scripts.assign(argv + 2, argv + argc);

  EventLoop loop;
  loop.add<TaskEvent>(run_in_time(std::chrono::seconds{*seconds}, scripts));
  loop.run();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
