// The check for ../13_your_own_event.cpp, which includes it.

#include "expect.hpp"

struct Trial {
  std::string what;
  Duration length;
  std::vector<Duration> noises{};
  std::vector<Duration> wakes{};
  std::vector<Duration> cancels{};
  std::string wanted;  // When the callback runs.
};

void check_with(const Trial& trial) {
  EventLoop loop{Time::Virtual};
  const TimePoint began = loop.now();
  const auto calls = std::make_shared<std::string>();
  std::shared_ptr<Silence> silence;
  silence = loop.add<Silence>(trial.length, [&, calls] {
    expect(!silence || !silence->active(), "The callback ran before the event was done.");
    *calls += "at " + in_ms(loop.now() - began) + ". ";
  });
  for (const Duration time : trial.noises) {
    loop.add<TimerEvent>(time, [&] {
      expect(silence->active(),
             trial.what + ": it had ended by " + in_ms(loop.now() - began) + '.');
      silence->noise();
    });
  }
  for (const Duration time : trial.wakes) loop.add<TimerEvent>(time, [&] { silence->wake(); });
  for (const Duration time : trial.cancels) loop.add<TimerEvent>(time, [&] { silence->cancel(); });

  const std::size_t enough =
      4 * (1 + trial.noises.size() + trial.wakes.size() + trial.cancels.size());
  for (std::size_t passes = 1; loop.step(); ++passes) {  // As run() does, but counting.
    expect(passes < enough, trial.what + ": it polls. Tell the loop when to ask again.");
  }
  expect_same(trial.what + ". When the callback ran", trial.wanted,
              calls->empty() ? "never" : *calls);
  expect(calls.use_count() == 1,
         trial.what + ": it is over, but still holds the callback's captures.");
}

int main() {
  check_with({.what = "5 s, with noise at 3 s and 7 s",
              .length = 5s,
              .noises = {3s, 7s},
              .wanted = "at 12000 ms. "});
  check_with({.what = "An hour, with no noise", .length = 1h, .wanted = "at 3600000 ms. "});
  check_with({.what = "70 ms, with noise at 1 ms and 69 ms",
              .length = 70ms,
              .noises = {1ms, 69ms},
              .wanted = "at 139 ms. "});
  check_with({.what = "5 s, and a tick comes early, at 2 s",
              .length = 5s,
              .wakes = {2s},
              .wanted = "at 5000 ms. "});
  check_with(
      {.what = "5 s, and cancelled at 2 s", .length = 5s, .cancels = {2s}, .wanted = "never"});
  return solved();
}
