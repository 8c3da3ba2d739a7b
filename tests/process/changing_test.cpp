// Changing a supervisor's workers while it runs, and what it says about them.

#include <random>

#include "tests/support/test.hpp"

namespace {

struct Changing : testing::Test {
  void start(std::vector<SupervisorOptions::Worker> workers, Duration grace = 1h) {
    supervisor = loop.add<SupervisorEvent>(SupervisorOptions{
        .workers = std::move(workers),
        .grace = grace,
        .output = Output::Keep,
        .on_exit =
            [this](const WorkerExit& exit) {
              exits.push_back(exit);
              on_exit(exit);
            },
        .on_announce = [this](const std::string& name,
                              const std::string& text) { news.push_back(name + ' ' + text); }});
  }

  void await_exits(std::size_t count) {
    run_until(loop, [&] { return exits.size() >= count; });
  }

  void await_output_of(const std::string& name) {
    run_until(loop, [&] { return !supervisor->read_output_of(name).empty(); });
  }

  Log names() const {
    Log all;
    for (const WorkerStatus& worker : supervisor->status()) all.push_back(worker.name);
    return all;
  }

  const Command idle{{"sleep", "1000"}};
  const Command deaf = shell("trap '' TERM; echo up; exec sleep 1000");
  std::function<void(const WorkerExit&)> on_exit = [](const WorkerExit&) {};
  std::vector<WorkerExit> exits;
  Log news;
  std::shared_ptr<SupervisorEvent> supervisor;
  EventLoop loop;
};

TEST_F(Changing, AnAddedWorkerStartsAtOnceAndIsListedLast) {
  start({{"z", idle}});
  const TimePoint before = loop.now();
  EXPECT_TRUE(supervisor->add_worker({"a", idle}));
  EXPECT_THAT(names(), ElementsAre("z", "a"));
  const WorkerStatus added = supervisor->status()[1];
  EXPECT_TRUE(is_alive(added.pid.value()));
  EXPECT_GE(added.since, before);
  EXPECT_EQ(added.restarts, 0);
  EXPECT_FALSE(added.last_exit);
  loop.wind_down();
  loop.run();
  EXPECT_THAT(exits, SizeIs(2));
  EXPECT_THAT(news, IsEmpty());
}

TEST_F(Changing, AnAddedWorkerThatCannotLaunchHarmsNoOther) {
  start({{"db", idle}});
  supervisor->add_worker({"web", Command{{"no-such-tool"}}, Restart::on_failure(1h)});
  await_exits(1);
  EXPECT_THAT(news, ElementsAre(HasSubstr("run no-such-tool: No such file")));
  EXPECT_THAT(to_string(supervisor->status()[1].last_exit.value()), HasSubstr("No such file"));
  EXPECT_FALSE(supervisor->status()[1].pid);
  EXPECT_EQ(supervisor->running(), 1U);
}

TEST_F(Changing, AnUnknownOrRepeatedNameThrowsAndChangesNothing) {
  start({{"a", idle}});
  EXPECT_THROW(supervisor->add_worker({"a", idle}), std::invalid_argument);
  EXPECT_THROW(supervisor->add_worker({"b", Command{}}), std::invalid_argument);
  EXPECT_THROW(supervisor->remove_worker("b"), std::invalid_argument);
  EXPECT_THROW(supervisor->restart_worker("b"), std::invalid_argument);
  loop.step(0s);
  EXPECT_THAT(names(), ElementsAre("a"));
}

TEST_F(Changing, ARemovedWorkerIsForgottenAtOnceButGetsItsGraceAndIsHeardOut) {
  start({{"a", shell("trap 'echo bye; exit' TERM; echo up; while :; do :; done"),
          Restart::always(0s)}});
  await_output_of("a");
  std::string last_words;
  on_exit = [&](const WorkerExit& exit) {
    last_words = supervisor->read_output_of(exit.name);
    last_words += supervisor->read_error_of(exit.name);
  };
  supervisor->remove_worker("a");
  EXPECT_THAT(names(), IsEmpty());
  loop.run();
  EXPECT_EQ(last_words, "bye\n");
}

TEST_F(Changing, AReplacementWaitsUntilTheWorkerOfThatNameHasEnded) {
  start({{"web", deaf}}, 20ms);
  await_output_of("web");
  const pid_t old = supervisor->status()[0].pid.value();
  supervisor->remove_worker("web");
  supervisor->add_worker({"web", shell("[ -e /proc/" + std::to_string(old) + " ] || echo alone")});
  loop.run();
  EXPECT_EQ(supervisor->read(), "[web] alone\n");
  EXPECT_THAT(news, ElementsAre("web stopped: killed by SIGKILL after the grace"));
}

TEST_F(Changing, AReplacementForAWorkerThatIsDownStartsAtOnce) {
  start({{"web", Command{{"false"}}, Restart::on_failure(1h)}});
  await_exits(1);
  supervisor->remove_worker("web");
  supervisor->add_worker({"web", idle});
  EXPECT_EQ(supervisor->running(), 1U);
  loop.step(0s);
}

TEST_F(Changing, ARestartIsNoFailureWhateverThePolicy) {
  start({{"a", idle, Restart::never()}});
  const pid_t old = supervisor->status()[0].pid.value();
  supervisor->restart_worker("a");
  await_exits(1);
  EXPECT_EQ(exits[0].failures, 0);
  EXPECT_THAT(news, ElementsAre("a stopped: killed by SIGTERM; restarting in 0 ms"));
  EXPECT_NE(supervisor->status()[0].pid.value(), old);
  EXPECT_EQ(supervisor->status()[0].restarts, 1);
}

TEST_F(Changing, ARestartCutsADelayShortAndRevivesAWorkerThatHasFinished) {
  start({{"due", Command{{"false"}}, Restart::on_failure(1h)}, {"over", Command{{"true"}}}});
  await_exits(2);
  EXPECT_THAT(news, Contains("over ended: exit 0"));
  supervisor->restart_worker("due");
  supervisor->restart_worker("over");
  EXPECT_EQ(supervisor->running(), 2U);
  await_exits(4);
  supervisor->remove_worker("due");
  loop.run();
  EXPECT_THAT(exits, SizeIs(4));
}

TEST_F(Changing, OnceItIsStoppingOrOverNothingStarts) {
  start({{"a", idle}});
  supervisor->stop();
  EXPECT_FALSE(supervisor->add_worker({"b", idle}));
  EXPECT_FALSE(supervisor->restart_worker("a"));
  loop.run();
  EXPECT_FALSE(supervisor->add_worker({"b", idle}));
  EXPECT_EQ(supervisor->status().at(0).last_exit.value().signal, SIGTERM);
  supervisor->remove_worker("a");
  EXPECT_FALSE(has_children());
}

TEST_F(Changing, AHelperThatHadToBeStoppedIsAnnounced) {
  start({{"a", Command{.argv = {"sh", "-c", "sleep 1000 &"}, .linger = 0s}}});
  loop.run();
  EXPECT_THAT(news, ElementsAre("a ended: exit 0; what it left running was cut off"));
}

TEST_F(Changing, AnyCallFromAnyCallbackIsSafe) {
  std::minstd_rand random{7};
  std::function<void()> meddle;
  const Restart meddling{[&](const WorkerExit&) {
    meddle();
    return Duration{random() % 2 == 0 ? 0s : 1h};
  }};
  const std::vector<Program> programs{idle, Command{{"false"}}, Command{{"no-such-tool"}}};
  meddle = [&] {
    const std::string name = std::to_string(random() % 4);
    const Log known = names();
    if (std::count(known.begin(), known.end(), name) == 0) {
      supervisor->add_worker({name, programs[random() % programs.size()], meddling});
    } else if (random() % 2 == 0) {
      supervisor->restart_worker(name);
    } else {
      supervisor->remove_worker(name);
    }
  };
  on_exit = [&](const WorkerExit&) { meddle(); };
  start({{"anchor", idle}});
  const auto timer = loop.add<IntervalEvent>(1ms, meddle);
  await_exits(300);
  EXPECT_LE(supervisor->running(), 5U);
  loop.wind_down();
  loop.run();
  EXPECT_FALSE(has_children());
}

}  // namespace
