#include "tests/coroutines/fixture.hpp"

namespace {

struct Tasks : testing::Test {
  Log log;
  EventLoop loop{Time::Virtual};
};

Task<> blink(Log& log) {
  const Local local{log, "blink"};
  log.emplace_back("on");
  co_await sleep_for(1s);
  log.emplace_back("off");
}

Task<int> at_once(int value) { co_return value; }

TEST_F(Tasks, DoNothingUntilTheLoopRunsAndThenTakeTurns) {
  loop.add<TaskEvent>(blink(log), [&] { log.emplace_back("callback"); });
  loop.add<TimerEvent>(500ms, [&] { log.emplace_back("timer"); });
  EXPECT_THAT(log, IsEmpty());
  loop.run();
  EXPECT_THAT(log, ElementsAre("on", "timer", "off", "blink destroyed", "callback"));
  EXPECT_EQ(elapsed(loop), 1s);
}

TEST_F(Tasks, GiveTheirValueEvenIfItCannotBeCopied) {
  const auto make = []() -> Task<std::unique_ptr<int>> {
    co_return std::make_unique<int>(co_await after(1s, 3) + co_await after(2s, 4));
  };
  EXPECT_EQ(*value_of(loop, make()), 7);
}

TEST_F(Tasks, AnExceptionGoesToWhoeverAwaitsAndAtLastThroughRun) {
  const auto task = [](Log& log) -> Task<> {
    try {
      co_await fail_after(1s);
    } catch (const std::runtime_error& error) {
      log.emplace_back(error.what());
    }
    co_await read_file("/no/such/file");
  };
  loop.add<TaskEvent>(task(log), [] { ADD_FAILURE(); });
  EXPECT_THAT(thrown<std::system_error>([&] { loop.run(); }), StartsWith("open /no/such/file"));
  EXPECT_THAT(log, ElementsAre("oops"));
}

TEST_F(Tasks, CanAwaitAnythingThatATickCanAnswer) {
  Pipe pipe = make_pipe();
  loop.add<TimerEvent>(3s, [&] { put(pipe.write_end, "x"); });
  run(loop, [](Fd& input) -> Task<> { co_await Next::when_readable(input); }(pipe.read_end));
  EXPECT_EQ(elapsed(loop), 3s);
}

TEST_F(Tasks, ASleepIsNotCutShortByAWake) {
  const auto task = loop.add<TaskEvent>(blink(log));
  loop.add<TimerEvent>(1ms, [&] { task->wake(); });
  loop.run();
  EXPECT_EQ(elapsed(loop), 1s);
}

TEST_F(Tasks, CancellingDestroysTheLocalsFromTheInsideOut) {
  const auto outer = [](Log& log) -> Task<> {
    const Local local{log, "outer"};
    co_await blink(log);
  };
  const auto task = loop.add<TaskEvent>(outer(log), [] { ADD_FAILURE(); });
  loop.step();
  task->cancel();
  loop.run();
  EXPECT_THAT(log, ElementsAre("on", "blink destroyed", "outer destroyed"));
}

TEST_F(Tasks, OneWhoseAwaitsAreAllReadyNeitherGrowsTheStackNorShutsOthersOut) {
  const auto count = [](Log& log) -> Task<> {
    for (int i = 0; i < 300'000; ++i) {
      co_await at_once(i);
    }
    log.emplace_back("counted");
  };
  loop.add<TimerEvent>(10ms, [&] { log.emplace_back("timer"); });
  run(loop, count(log));
  EXPECT_THAT(log, ElementsAre("timer", "counted"));
}

// g++ 11 and 12 lay such a frame out wrongly: see old_gcc.hpp.
Task<> with_no_local(Log& log) {
  while (co_await after(1s, static_cast<int>(log.size())) < 2) {
    log.emplace_back("round");
  }
}

TEST_F(Tasks, OneWithNoLocalMayAwaitInACondition) {
  EXPECT_FALSE(value_of(loop, within(1500ms, with_no_local(log))));
  run(loop, with_no_local(log));
  EXPECT_THAT(log, ElementsAre("round", "round"));
}

TEST_F(Tasks, PendingSaysWhatEachWaitsFor) {
  loop.add<TaskEvent>(blink(log));
  loop.step();
  EXPECT_THAT(loop.pending(), ElementsAre("task blink > sleep_for"));
}

Task<> pause_here(int& line) {
  line = __LINE__ + 1;
  co_await Next::when_woken();
}

TEST_F(Tasks, KnowTheLineAtWhichTheyArePaused) {
  int line = 0;
  const auto task = loop.add<TaskEvent>(pause_here(line));
  loop.step();
  EXPECT_EQ(task->places().at(0).line, line);
  EXPECT_THAT(task->places().at(0).file, HasSubstr("task_test.cpp"));
}

TEST_F(Tasks, OneThatIsNeverAwaitedSaysSoOnce) {
  const ProcessOutput output = isolated([] { static_cast<void>(within(1s, at_once(1))); });
  EXPECT_THAT(lines_of(output.err),
              ElementsAre(AllOf(HasSubstr("within"), HasSubstr("never awaited"))));
}

TEST_F(Tasks, OneCannotBeAwaitedTwice) {
  const auto twice = []() -> Task<> {
    Task<int> task = at_once(1);
    co_await task;
    co_await task;
  };
  EXPECT_THAT(thrown<std::logic_error>([&] { run(loop, twice()); }), HasSubstr("only once"));
}

TEST_F(Tasks, GoOnAtAWindDownAndHearOfItWhenTheGraceIsUp) {
  const auto stubborn = [](Log& log) -> Task<> {
    try {
      co_await all(after(1h, 1), after(1h, 2));
    } catch (const std::system_error& error) {
      log.emplace_back(error.what());
    }
  };
  loop.add<TaskEvent>(blink(log));
  loop.add<TaskEvent>(stubborn(log));
  loop.wind_down(2s);
  loop.run();
  EXPECT_THAT(log, ElementsAre("on", "off", "blink destroyed", StartsWith("cut off")));
  EXPECT_THAT(loop.unfinished(), SizeIs(1));
}

TEST_F(Tasks, OneThatIgnoresBeingCutOffIsEndedAllTheSame) {
  const auto deaf = []() -> Task<> {
    while (true) {
      try {
        co_await Next::when_woken();
      } catch (const std::system_error&) {
      }
    }
  };
  loop.add<TaskEvent>(deaf());
  loop.wind_down();
  EXPECT_THAT(thrown<std::system_error>([&] { loop.run(); }), StartsWith("cut off"));
}

TEST(Waits, ReadAFileAndRunAChild) {
  const TempDir dir;
  const auto shout = [](std::string path) -> Task<std::string> {
    Command tr{{"tr", "a-z", "A-Z"}};
    tr.input = co_await read_file(path);
    co_return (co_await run_child(tr)).out;
  };
  EventLoop loop;
  EXPECT_EQ(value_of(loop, shout(dir.write("notes", "hello"))), "HELLO");
}

TEST(Waits, AChildIsStoppedByAWindDownAndItsTaskGoesOn) {
  const Command sleeper{{"sleep", "1000"}};
  EventLoop loop;
  loop.add<TimerEvent>(1ms, [&] { loop.wind_down(1h); });
  EXPECT_EQ(value_of(loop, run_child(sleeper)).status.signal, SIGTERM);
}

}  // namespace
