// A worker that keeps crashing is restarted after longer and longer delays, and then given up on.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

void crash() {
  std::cout << "connecting\n";
  throw std::runtime_error("no database");
}

int main() {
  EventLoop loop;
  loop.add<SupervisorEvent>(SupervisorOptions{
      .workers = {{"db", Fork{crash}, Restart::backoff({.first = 100ms, .max_restarts = 3})}}});
  loop.run();
}
