#include <algorithm>
#include <random>

#include "tests/support/test.hpp"

namespace {

struct Timer : testing::Test {
  std::shared_ptr<TimerEvent> add_named(Duration delay, const std::string& name) {
    return loop.add<TimerEvent>(delay, [this, name] { log.push_back(name); });
  }

  EventLoop loop{Time::Virtual};
  Log log;
};

TEST_F(Timer, ZeroDelayStillWaitsForTheCurrentCodeToFinish) {
  add_named(0s, "callback");
  log.emplace_back("next line");
  loop.run();
  EXPECT_THAT(log, ElementsAre("next line", "callback"));
}

TEST_F(Timer, FiresInDeadlineOrderWithTiesInTheOrderAdded) {
  add_named(2s, "c");
  const auto cancelled = add_named(1s, "never");
  add_named(1s, "a");
  add_named(1s, "b");
  cancelled->cancel();
  loop.run();
  EXPECT_THAT(log, ElementsAre("a", "b", "c"));
}

TEST_F(Timer, CancelledByAnotherInTheSamePassDoesNotFire) {
  std::shared_ptr<TimerEvent> second;
  loop.add<TimerEvent>(1s, [&] { second->cancel(); });
  second = add_named(1s, "second");
  loop.run();
  EXPECT_THAT(log, IsEmpty());
}

TEST_F(Timer, WokenEarlyDoesNotFireEarly) {
  add_named(1s, "fired")->wake();
  loop.run();
  EXPECT_EQ(elapsed(loop), 1s);
  EXPECT_THAT(log, SizeIs(1));
}

TEST_F(Timer, RestartMovesTheDeadlineEitherWay) {
  const auto later = add_named(1s, "later");
  add_named(2s, "fixed");
  const auto sooner = add_named(9s, "sooner");
  EXPECT_TRUE(later->restart(3s));
  EXPECT_TRUE(sooner->restart(500ms));
  loop.run();
  EXPECT_THAT(log, ElementsAre("sooner", "fixed", "later"));
  EXPECT_EQ(elapsed(loop), 3s);
  EXPECT_FALSE(later->restart(1s));
}

TEST_F(Timer, RefusesANegativeDelayAndAnEmptyCallback) {
  EXPECT_THAT(thrown<std::invalid_argument>([&] { add_named(-1ns, ""); }), HasSubstr("negative"));
  EXPECT_THROW(add_named(1s, "")->restart(-1s), std::invalid_argument);
  EXPECT_THROW(loop.add<TimerEvent>(1s, nullptr), std::invalid_argument);
  loop.run();
  EXPECT_EQ(elapsed(loop), 1s);  // The refused restart changed nothing.
}

TEST_F(Timer, ADelayTooLongToCountNeverFires) {
  add_named(1s, "first");
  loop.step();
  add_named(forever - 1ns, "overflows the clock");
  loop.add<TimerEvent>(std::chrono::hours::max(), [&] { log.emplace_back("overflows Duration"); });
  loop.add<TimerEvent>(0.5s, [&] { log.emplace_back("second"); });
  EXPECT_THAT(thrown<std::logic_error>([&] { loop.run(); }), HasSubstr("timer with no deadline"));
  EXPECT_THAT(log, ElementsAre("first", "second"));
}

TEST(RealTimer, CountsFromAddAndNotFromTheLoopsLastLookAtTheClock) {
  EventLoop loop;
  loop.step(0s);
  std::this_thread::sleep_for(20ms);
  const TimePoint added = std::chrono::steady_clock::now();
  loop.add<TimerEvent>(10ms, [] {});
  loop.run();
  EXPECT_GE(std::chrono::steady_clock::now() - added, 10ms);
}

TEST(RealTimer, AfterAStallARestartedOneGoesByItsNewDeadline) {
  EventLoop loop;
  Log log;
  const auto restarted = loop.add<TimerEvent>(1ms, [&] { log.emplace_back("restarted"); });
  loop.add<TimerEvent>(2ms, [&] { log.emplace_back("other"); });
  restarted->restart(3ms);
  std::this_thread::sleep_for(5ms);
  loop.run();
  EXPECT_THAT(log, ElementsAre("other", "restarted"));
}

TEST(RealTimer, ABurstComesInDeadlineOrderAndNeverEarly) {
  EventLoop loop;
  std::mt19937 random{1};
  std::vector<TimePoint> fired;
  for (int i = 0; i < 5000; ++i) {
    const TimePoint deadline = loop.now() + std::chrono::microseconds{random() % 20'000};
    const auto fire = [&, deadline] {
      EXPECT_GE(loop.now(), deadline);
      fired.push_back(deadline);
    };
    const auto event = loop.add<Probe>(
        Steps{.start = [deadline](Event&) { return Next::at(deadline); }, .trigger = fire});
    if (i % 5 == 0) event->cancel();
  }
  loop.run();
  EXPECT_EQ(fired.size(), 4000U);
  EXPECT_TRUE(std::is_sorted(fired.begin(), fired.end()));
}

TEST(Interval, BeatsUntilItCancelsItself) {
  EventLoop loop{Time::Virtual};
  std::vector<Duration> beats;
  const auto interval = loop.add<IntervalEvent>(50ms, [&](IntervalEvent& self) {
    beats.push_back(elapsed(loop));
    if (beats.size() == 3) self.cancel();
  });
  interval->wake();
  EXPECT_THAT(loop.pending(), ElementsAre("every 50 ms"));
  loop.run();
  EXPECT_THAT(beats, ElementsAre(50ms, 100ms, 150ms));
}

TEST(Interval, OfZeroBeatsOnceAPass) {
  EventLoop loop;
  int beats = 0;
  loop.add<IntervalEvent>(0s, [&] { ++beats; });
  for (int pass = 0; pass < 3; ++pass) loop.step();
  EXPECT_EQ(beats, 3);
}

// Virtual time stands still in a callback, so this takes real time. It never asks how late a beat
// was, only whether it came before a marker set just after the time when it should.
TEST(Interval, NeitherDriftsWithASlowCallbackNorCatchesUpAfterAStall) {
  constexpr Duration period = 20ms;
  EventLoop loop;
  Duration cost{};
  int beats = 0;
  TimePoint not_before;
  const TimePoint earliest_start = loop.now();
  TimePoint latest_start;
  loop.add<IntervalEvent>(period, [&] {
    EXPECT_GE(loop.now(), not_before) << "it caught up in a burst";
    ++beats;
    std::this_thread::sleep_for(cost);
    not_before = earliest_start + ((loop.now() - latest_start) / period + 1) * period;
  });
  latest_start = loop.now();

  for (const Duration next_cost : {8ms, 8ms, 70ms, 8ms, 8ms}) {
    cost = next_cost;
    const int before = beats;
    const TimePoint due = latest_start + ((loop.now() - earliest_start) / period + 1) * period;
    const auto marker = loop.add<Probe>(Steps{.start = [&](Event&) { return Next::at(due); },
                                              .trigger = [&] { EXPECT_GT(beats, before); }});
    while (marker->active()) loop.step();
  }
}

}  // namespace
