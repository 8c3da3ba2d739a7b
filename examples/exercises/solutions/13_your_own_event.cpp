// A solution to ../13_your_own_event.cpp.

#include <eventloop/eventloop.hpp>

#include "../expect.hpp"

using namespace eventloop;
using namespace std::chrono_literals;

class Silence : public Event {
 public:
  explicit Silence(std::function<void()> callback) : callback_(std::move(callback)) {}

  void noise() { deadline_ = loop().now() + 5s; }

 private:
  Next start() override {
    noise();
    return Next::at(deadline_);
  }
  Next tick() override { return loop().now() < deadline_ ? Next::at(deadline_) : Next::done(); }
  void trigger() override { callback_(); }
  void cleanup() noexcept override { callback_ = nullptr; }

  TimePoint deadline_;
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
