// Chapter 12. Write an Event from nothing. Silence is done once 5 seconds have passed with no call
// to noise(), as a chat server might use to drop an idle guest. It then calls its callback, and
// lets go of it. The test runs on virtual time, so ask loop().now() for the time.

#include <eventloop/eventloop.hpp>

#include "expect.hpp"

using namespace eventloop;
using namespace std::chrono_literals;

class Silence : public Event {
 public:
  explicit Silence(std::function<void()> callback) : callback_(std::move(callback)) {}

  void noise() {}

 private:
  Next tick() override { return Next::done(); }
  std::function<void()> callback_;
};

int main() {
  EventLoop loop{Time::Virtual};
  const TimePoint began = loop.now();
  const auto fired_at = std::make_shared<Duration>(forever);
  const auto silence = loop.add<Silence>([&, fired_at] { *fired_at = loop.now() - began; });
  for (const Duration time : {3s, 7s}) {
    loop.add<TimerEvent>(time, [&] {
      expect(silence->active(), "It ended too soon.");
      silence->noise();
    });
  }
  int passes = 0;
  while (loop.step()) ++passes;  // As run() does, but counting.

  expect(*fired_at != forever, "The callback never ran. Which step calls it?");
  expect(*fired_at == 12s, "It ran at " + std::to_string(*fired_at / 1s) +
                               " s, and not at 12 s: 5 s after the last noise.");
  expect(passes < 20, "It polls. Tell the loop when to ask again.");
  expect(fired_at.use_count() == 1,
         "It is over, but still holds the callback and its captures: see cleanup().");
}
