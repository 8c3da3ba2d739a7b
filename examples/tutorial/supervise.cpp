// Chapter 14: the supervisor of ../backoff.cpp, as a coroutine.

#include <iostream>

#include <eventloop/coroutines/coroutines.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

Task<> supervise(Command worker) {
  for (Duration delay = 100ms;; delay *= 2) {
    const ProcessOutput run = co_await run_child(worker);
    std::cout << run.out << run.status << '\n';
    if (run.status.ok() || delay > 400ms) co_return;
    co_await sleep_for(delay);
  }
}

int main() {
  EventLoop loop;
  const Command worker{{"sh", "-c", "echo connecting; exit 1"}};
  loop.add<TaskEvent>(supervise(worker));
  loop.run();
}
