// Chapter 11. This worker can never succeed, and is restarted as fast as the machine allows.
// Choose a policy that waits 1 s, then 2 s, then 4 s, and then gives up.

#include <eventloop/eventloop.hpp>

#include "expect.hpp"

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  const Restart policy = Restart::always(0s);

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
