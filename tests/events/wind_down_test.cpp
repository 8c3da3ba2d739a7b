// The five rules of winding down, as far as they concern the loop, timers and files.

#include "tests/support/test.hpp"

namespace {

// Work that goes on when it is told to wind down, and is done after a time.
class Job : public Event {
 public:
  explicit Job(Duration time) : time_(time) {}
  int times_told = 0;

 private:
  Next start() override {
    end_ = loop().now() + time_;
    return Next::at(end_);
  }
  Next tick() override { return loop().now() >= end_ ? Next::done() : Next::at(end_); }
  void wind_down() override { ++times_told; }

  Duration time_;
  TimePoint end_;
};

struct WindDown : testing::Test {
  Log log;
  EventLoop loop{Time::Virtual};
};

TEST_F(WindDown, StopsWhatRepeatsAndLeavesTheBackground) {
  const auto repeating = loop.add<IntervalEvent>(1s, [] { ADD_FAILURE(); });
  const auto signal = loop.add<SignalEvent>(SIGUSR1, [] {});
  loop.wind_down();
  loop.run();
  EXPECT_FALSE(repeating->active());
  EXPECT_TRUE(signal->active());
  EXPECT_EQ(elapsed(loop), 0s);
}

TEST_F(WindDown, TellsAnEventOnceAndLastsUntilItHasFinished) {
  const auto job = loop.add<Job>(2s);
  loop.wind_down();
  loop.wind_down();
  EXPECT_TRUE(loop.is_winding_down());
  EXPECT_THAT(loop.pending(), ElementsAre("Job"));
  loop.run();
  EXPECT_EQ(job->times_told, 1);
  EXPECT_EQ(elapsed(loop), 2s);
  EXPECT_FALSE(loop.is_winding_down());
}

TEST_F(WindDown, TellsWhatIsAddedMeanwhileOrLeavesTheBackground) {
  const auto job = loop.add<Job>(2s);
  const auto beat = loop.add<IntervalEvent>(1h, [] {});
  beat->keep_loop_alive(false);
  loop.add<TimerEvent>(1s,
                       [&] {
                         add<IntervalEvent>(0s, [] { ADD_FAILURE(); });
                         beat->keep_loop_alive(true);
                       })
      ->keep_loop_alive(false);
  loop.wind_down();
  loop.run();
  EXPECT_EQ(elapsed(loop), 2s);
}

TEST_F(WindDown, ATimerOrAReadGoesOnButIsNotWaitedFor) {
  const Pipe silent = make_pipe();
  const auto note = [&](const Result<std::string>&) { log.emplace_back("read"); };
  loop.add<Job>(2s);
  loop.add<TimerEvent>(1s, [&] { log.emplace_back("timeout"); });
  const auto retry = loop.add<TimerEvent>(3s, [&] { log.emplace_back("retry"); });
  loop.add<ReadFileEvent>("/dev/null", note);
  const auto stuck =
      loop.add<ReadFileEvent>("/dev/fd/" + std::to_string(silent.read_end.get()), note);
  loop.wind_down();
  loop.run();
  EXPECT_THAT(log, ElementsAre("read", "timeout"));
  EXPECT_EQ(elapsed(loop), 2s);
  EXPECT_FALSE(retry->active() || stuck->active());
}

TEST_F(WindDown, AnEventThatCannotSayItWasCutOffIsNamedByRun) {
  loop.add<Job>(1h);
  loop.wind_down();
  EXPECT_THAT(thrown<std::system_error>([&] { loop.run(); }), StartsWith("cut off: Job"));
  EXPECT_EQ(elapsed(loop), 5s);
  EXPECT_THAT(loop.unfinished(), ElementsAre("Job"));
}

TEST_F(WindDown, ASecondCallCanOnlyShortenTheGrace) {
  loop.add<Job>(1h);
  for (const Duration grace : {30s, 10s, 20s}) loop.wind_down(grace);
  EXPECT_THROW(loop.run(), std::system_error);
  EXPECT_EQ(elapsed(loop), 10s);
}

TEST_F(WindDown, AnExceptionFromOneEventDoesNotSpareTheOthers) {
  struct Clumsy : Probe {
    void wind_down() override { throw std::runtime_error("oops"); }
  };
  loop.add<Clumsy>();
  const auto beat = loop.add<IntervalEvent>(1s, [] {});
  loop.wind_down();
  EXPECT_EQ(thrown<std::runtime_error>([&] { loop.run(); }), "oops");
  EXPECT_FALSE(beat->active());
}

TEST_F(WindDown, AfterwardsTheLoopWorksAsUsual) {
  loop.wind_down();
  loop.run();
  loop.add<TimerEvent>(1h, [&] { log.emplace_back("rang"); });
  loop.run();
  EXPECT_THAT(log, ElementsAre("rang"));
}

TEST(WindDownChildren, APoolThatAlwaysRespawnsEndsAllTheSame) {
  EventLoop loop;
  std::function<void()> spawn = [&] {
    loop.add<ProcessEvent>(Command{{"sleep", "1000"}}, [&](const auto& child) {
      EXPECT_FALSE(child.value().status.ok());
      spawn();
    });
  };
  spawn();
  loop.wind_down(20ms);
  loop.run();
  EXPECT_FALSE(has_children());
}

TEST(WindDownChildren, AChildHasTheLoopsGraceAndWithNoCallbackItsDeathIsThrown) {
  EventLoop loop{Time::Virtual};
  loop.add<ProcessEvent>(Fork{[](const StopFlag&) { std::this_thread::sleep_for(1h); }});
  loop.wind_down(30s);
  EXPECT_THAT(thrown<std::system_error>([&] { loop.run(); }), StartsWith("cut off: fork"));
  EXPECT_EQ(elapsed(loop), 30s);
}

}  // namespace
