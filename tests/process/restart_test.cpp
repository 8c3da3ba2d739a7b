// When a supervisor restarts its workers. The children are real, and the waiting is virtual.

#include "tests/support/test.hpp"

namespace {

struct Restarting : testing::Test {
  // Supervises one worker, and calls stop() at its `max_runs`th exit.
  void start(const Program& program, const Restart& restart, std::size_t max_runs = 1000) {
    const auto on_exit = [this, max_runs](const WorkerExit& exit) {
      exits.push_back(exit);
      times.push_back(elapsed(loop));
      if (exits.size() == max_runs) supervisor->stop();
    };
    supervisor = loop.add<SupervisorEvent>(SupervisorOptions{
        .workers = {{"job", program, restart}}, .output = Output::Keep, .on_exit = on_exit});
  }

  void supervise(const Program& program, const Restart& restart, std::size_t max_runs = 1000) {
    start(program, restart, max_runs);
    loop.run();
  }

  const Command succeeds{{"true"}};
  const Command fails{{"false"}};
  std::vector<WorkerExit> exits;
  std::vector<Duration> times;
  std::shared_ptr<SupervisorEvent> supervisor;
  EventLoop loop{Time::Virtual};
};

TEST_F(Restarting, NeverRunsItOnce) {
  supervise(fails, Restart::never());
  ASSERT_THAT(exits, SizeIs(1));
  EXPECT_EQ(exits[0].name, "job");
  EXPECT_EQ(exits[0].status.code, 1);
  EXPECT_FALSE(exits[0].restart_in || exits[0].gave_up);
}

TEST_F(Restarting, AlwaysRestartsAfterSuccessToo) {
  supervise(succeeds, Restart::always(), 3);
  EXPECT_THAT(times, ElementsAre(0s, 1s, 2s));
}

TEST_F(Restarting, OnFailureEndsWithACleanExit) {
  const TempDir dir;
  Command third_time_lucky = shell("echo >>runs; [ $(wc -l <runs) = 3 ]");
  third_time_lucky.directory = dir.path();
  supervise(third_time_lucky, Restart::on_failure(5s));
  ASSERT_THAT(times, ElementsAre(0s, 5s, 10s));
  EXPECT_EQ(exits[1].failures, 2);
  EXPECT_EQ(exits[2].failures, 0);
}

TEST_F(Restarting, BackoffMakesNineAttemptsIn510Seconds) {
  supervise(fails, Restart::backoff());
  ASSERT_THAT(times, ElementsAre(0s, 2s, 6s, 14s, 30s, 62s, 126s, 254s, 510s));
  EXPECT_FALSE(exits[7].gave_up);
  EXPECT_TRUE(exits[8].gave_up);
}

TEST_F(Restarting, BackoffWithoutALimitStaysAtItsCap) {
  supervise(fails, Restart::backoff({.max_restarts = std::nullopt}), 80);
  EXPECT_EQ(exits.at(79).restart_in, 5min);
}

TEST_F(Restarting, OnlyAStableRunStartsTheCountAfresh) {
  const TempDir dir;
  Command waits_to_be_failed = shell("until rm fail 2>&-; do sleep 0.002; done; exit 1");
  waits_to_be_failed.directory = dir.path();
  start(waits_to_be_failed, Restart::backoff());
  std::vector<int> failures;
  for (const Duration run_time : {2s, 2s, 59s, 60s, 2s}) {
    while (supervisor->running() == 0) loop.step();
    loop.add<TimerEvent>(run_time, [&] { dir.write("fail", ""); });
    while (exits.size() == failures.size()) loop.step();
    failures.push_back(exits.back().failures);
  }
  EXPECT_THAT(failures, ElementsAre(1, 2, 3, 1, 2));
}

TEST_F(Restarting, ACustomPolicyMapsAnExitToADelay) {
  supervise(fails, Restart{[](const WorkerExit& exit) -> std::optional<Duration> {
              if (exit.failures < 3) return exit.failures * 1h;
              return std::nullopt;
            }});
  EXPECT_THAT(times, ElementsAre(0h, 1h, 3h));
}

TEST_F(Restarting, OnExitHearsTheExceptionOfAFork) {
  supervise(Fork{[] { throw std::runtime_error("no database"); }}, Restart::never());
  EXPECT_EQ(exits.at(0).status.exception_text, "no database");
}

TEST_F(Restarting, WithNoDelayItTakesTurnsWithOtherEvents) {
  start(succeeds, Restart::always(0s), 10);
  for (std::size_t before = 0; loop.step(); before = exits.size()) {
    EXPECT_LE(exits.size(), before + 1);
  }
  EXPECT_THAT(times, AllOf(SizeIs(10), Each(0s)));
}

TEST_F(Restarting, ADueRestartKeepsItActiveAndStopDropsIt) {
  start(fails, Restart::on_failure(1h));
  while (exits.empty()) loop.step();
  EXPECT_EQ(supervisor->running(), 0U);
  EXPECT_THAT(loop.pending(), ElementsAre("supervisor"));
  supervisor->stop();
  loop.run();
  EXPECT_THAT(exits, SizeIs(1));
  EXPECT_EQ(elapsed(loop), 0s);
}

TEST_F(Restarting, EachWorkerHasItsOwnDelayCountedFromItsOwnExit) {
  const TempDir dir;
  loop.add<SupervisorEvent>(SupervisorOptions{
      .workers = {{"slow", shell("until rm " + dir.path("go") + " 2>&-; do sleep 0.002; done"),
                   Restart::always(10s)},
                  {"idle", Command{{"sleep", "1000"}}, Restart::never()}},
      .output = Output::Keep,
      .on_exit = [&](const WorkerExit&) { times.push_back(elapsed(loop)); }});
  loop.add<TimerEvent>(7s, [&] { dir.write("go", ""); });
  while (times.empty()) loop.step();
  dir.write("go", "");
  while (times.size() == 1) loop.step();
  EXPECT_THAT(times, ElementsAre(7s, 17s));
}

TEST_F(Restarting, ALaterLaunchThatFailsIsAFailureLikeAnyOther) {
  const TempDir dir;
  std::filesystem::permissions(dir.write("web", "#!/bin/sh\nexit 3"),
                               std::filesystem::perms::owner_all);
  start(Command{{dir.path("web")}}, Restart::backoff(), 3);
  Fd being_replaced;
  loop.add<TimerEvent>(0s, [&] {
    while (is_alive(supervisor->status()[0].pid.value_or(0))) std::this_thread::sleep_for(1ms);
    being_replaced = Fd{::open(dir.path("web").c_str(), O_WRONLY | O_CLOEXEC)};
  });
  while (exits.size() < 2) loop.step();
  being_replaced.close();
  loop.run();
  EXPECT_THAT(to_string(exits.at(1)),
              MatchesRegex("failed: exit 127 .run .*/web: Text file busy.; restarting in 4 s"));
  EXPECT_EQ(exits.at(2).status.code, 3);
}

TEST_F(Restarting, NegativeNumbersThrow) {
  EXPECT_THROW(Restart::always(-1s), std::invalid_argument);
  EXPECT_THROW(Restart::on_failure(-1s), std::invalid_argument);
  EXPECT_THROW(Restart::backoff({.first = -1s}), std::invalid_argument);
  EXPECT_THROW(Restart::backoff({.max_restarts = -1}), std::invalid_argument);
  EXPECT_THROW(loop.add<SupervisorEvent>(SupervisorOptions{.grace = -1s}), std::invalid_argument);
  EXPECT_THROW(supervise(fails, Restart{[](const WorkerExit&) { return -1s; }}),
               std::invalid_argument);
}

}  // namespace
