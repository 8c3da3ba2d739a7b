// A solution to ../12_crash_loop.cpp.

#include <eventloop/eventloop.hpp>

#include "../expect.hpp"

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  const Restart policy = Restart::backoff({.first = 1s, .max_restarts = 3});

  EventLoop loop{Time::Virtual};
  const TimePoint began = loop.now();
  std::string times;
  const auto note = [&](const WorkerExit& exit) {
    times += std::to_string((loop.now() - began) / 1s) + "s ";
    expect(exit.failures < 10, "Ten crashes and counting, at: " + times);
  };
  loop.add<SupervisorEvent>(SupervisorOptions{
      .workers = {{"doomed", Command{{"false"}}, policy}}, .on_exit = note, .announce = false});
  loop.run();

  expect(times == "0s 1s 3s 7s ", "Wanted crashes at: 0s 1s 3s 7s\nGot them at:       " + times);
}
