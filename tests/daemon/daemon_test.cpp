// A daemon's life cycle, signals, children and plugins.

#include <sys/stat.h>

#include <iostream>

#include "tests/daemon/fixture.hpp"

namespace {

class NamedPlugin : public Daemon::Plugin {
 public:
  explicit NamedPlugin(std::string name) : name_(std::move(name)) {}

 private:
  void set_up(Daemon& daemon) override {
    if (name_ == "broken") throw std::runtime_error("broken plugin");
    daemon.log("set up " + name_);
    daemon.on_init([this, &daemon] { daemon.log("on_init " + name_); });
  }
  void tear_down(Daemon& daemon) override { daemon.log("tear down " + name_); }

  std::string name_;
};

TEST_F(InProcess, StartsAndEndsInOrderAndExecutesAtOnce) {
  daemon.when_initializing = [&] {
    daemon.log("initialize");
    daemon.add_plugin(std::make_shared<NamedPlugin>("b"));
  };
  daemon.when_executing = [&] {
    daemon.log("execute " + std::to_string(daemon.iterations()));
    daemon.shutdown();
  };
  daemon.set_loop_interval(1h).add_plugin(std::make_shared<NamedPlugin>("a"));
  EXPECT_EQ(daemon.on_shutdown([&] { daemon.log("on_shutdown"); }).run(), 0);
  EXPECT_THAT(messages(),
              ElementsAre("set up a", "initialize", "set up b", "on_init a", "on_init b",
                          "execute 1", "on_shutdown", "tear down b", "tear down a"));
}

TEST_F(InProcess, RefusesWhatComesTooLateOrTooSoon) {
  EXPECT_THROW(daemon.start_task(Fork{[] {}}), std::logic_error);
  run_steps({[&] {
    EXPECT_THROW(daemon.set_verbose(true), std::logic_error);
    EXPECT_THROW(daemon.add_plugin(std::make_shared<NamedPlugin>("late")), std::logic_error);
    EXPECT_THROW(daemon.run(), std::logic_error);
    EXPECT_THAT(thrown<std::logic_error>([] { Scripted{}.run(); }), HasSubstr("only one"));
  }});
  EXPECT_EQ(daemon.iterations(), 2U);
  EXPECT_EQ(Scripted{}.run(), 0);
}

TEST_F(InProcess, TermAndIntEndItGracefullyWithNoFurtherExecute) {
  for (const int signal : {SIGTERM, SIGINT}) {
    Scripted busy;
    busy.when_executing = [&] {
      if (busy.iterations() == 3) std::raise(signal);
    };
    EXPECT_EQ(busy.set_loop_interval(0s).run(), 0);
    EXPECT_EQ(busy.iterations(), 3U);
  }
  daemon.when_initializing = [] { std::raise(SIGTERM); };
  EXPECT_EQ(daemon.run(), 0);
  EXPECT_EQ(daemon.iterations(), 0U);
}

TEST_F(InProcess, ListenersHearTheUsualSignalsAndThoseTheyAskFor) {
  std::vector<int> usual;
  std::vector<int> asked;
  daemon.on_signal([&](int signal) { usual.push_back(signal); });
  daemon.on_signal(SIGWINCH, [&](int signal) { asked.push_back(signal); });
  const auto send = [](int signal) { return [signal] { std::raise(signal); }; };
  run_steps({send(SIGHUP), send(SIGWINCH), send(SIGUSR1), send(SIGUSR2), send(SIGTERM)});
  EXPECT_THAT(usual, ElementsAre(SIGHUP, SIGUSR1, SIGUSR2, SIGTERM));
  EXPECT_THAT(asked, ElementsAre(SIGWINCH));
}

TEST_F(InProcess, AnySignalThatWouldKillItIsHeardAndShutsItDownInOrder) {
  for (const int signal : {SIGQUIT, SIGALRM, SIGXCPU, SIGPWR, SIGRTMIN + 3}) {
    isolated([&] {
      int heard = 0;
      daemon.on_signal([&](int number) { heard = number; });
      daemon.on_shutdown([&] { daemon.log("on_shutdown"); });
      daemon.when_executing = [&] { std::raise(signal); };
      EXPECT_EQ(daemon.run(), 0);
      EXPECT_EQ(heard, signal);
    });
  }
  EXPECT_THAT(messages(),
              AllOf(Contains("on_shutdown").Times(5), Contains("shutting down on SIGXCPU")));
}

TEST_F(InProcess, ButNotOneThatTheProgramHasAUseForOrIgnores) {
  isolated([&] {
    int heard = 0;
    std::signal(SIGXCPU, SIG_IGN);
    daemon.on_signal(SIGQUIT, [&](int) { ++heard; });
    daemon.when_initializing = [&] { add<SignalEvent>(SIGALRM, [&] { ++heard; }); };
    run_steps({[] { std::raise(SIGQUIT); }, [] { std::raise(SIGALRM); },
               [] { std::raise(SIGXCPU); }, [] {}});
    EXPECT_EQ(heard, 2);
    EXPECT_EQ(daemon.iterations(), 5U);
  });
}

TEST_F(InProcess, ASignalThatCannotBeWatchedStopsStartUpWithOneLine) {
  const ProcessOutput output =
      isolated([&] { EXPECT_EQ(daemon.on_signal(SIGSEGV, [](int) {}).run(), 1); });
  EXPECT_THAT(lines_of(output.err), ElementsAre(HasSubstr("SIGSEGV cannot be watched")));
}

TEST_F(InProcess, ATaskHandsBackItsResultAndOneWithNoCallbackLogsItsFailure) {
  std::string answer;
  daemon.when_initializing = [&] {
    daemon.start_task([] { std::cout << 6 * 7; },
                      [&](const auto& task) { answer = task.value().out; });
    daemon.start_task([] {
      std::cerr << "why\n";
      throw std::runtime_error("oops");
    });
  };
  daemon.when_executing = [&] {
    if (!answer.empty() && has_logged("a task failed: exit 1 (oops)")) daemon.shutdown();
  };
  EXPECT_EQ(daemon.run(), 0);
  EXPECT_EQ(answer, "42");
  EXPECT_TRUE(has_logged("[task] why"));
}

TEST_F(InProcess, ShutdownRunsListenersAndThenGivesChildrenTheirGrace) {
  const Fork polite{[&](const StopFlag& stop) {
    while (!stop.requested()) std::this_thread::sleep_for(1ms);
    std::this_thread::sleep_for(20ms);
    daemon.log("child leaving");
  }};
  daemon.when_initializing = [&] {
    daemon.start_task(polite);
    daemon.start_workers({.workers = {{"w", polite}}, .grace = 1h});
  };
  daemon.set_task_grace(1h).on_shutdown([&] { daemon.log("on_shutdown"); });
  EXPECT_EQ(daemon.run(), 0);
  EXPECT_THAT(messages(), ElementsAre("on_shutdown", "child leaving", "child leaving"));
}

TEST_F(InProcess, ASecondSignalSkipsTheGrace) {
  const Fork stubborn{[](const StopFlag&) { std::this_thread::sleep_for(1h); }};
  std::vector<std::optional<int>> signals;
  daemon.when_initializing = [&] {
    daemon.start_task(stubborn,
                      [&](const auto& task) { signals.push_back(task.value().status.signal); });
    daemon.start_workers(
        {.workers = {{"w", stubborn}}, .grace = 1h, .on_exit = [&](const auto& exit) {
           signals.push_back(exit.status.signal);
         }});
  };
  daemon.set_task_grace(1h).on_shutdown([] { std::raise(SIGINT); });
  EXPECT_EQ(run_steps({[] { std::raise(SIGINT); }}), 1);
  EXPECT_THAT(signals, ElementsAre(SIGKILL, SIGKILL));
  EXPECT_THAT(messages(),
              UnorderedElementsAre("error: cut off: fork", "error: cut off: supervisor",
                                   "worker w stopped: killed by SIGKILL after the grace"));
}

TEST_F(InProcess, AWorkersFailureIsLogged) {
  daemon.when_executing = [] {};
  daemon.when_initializing = [&] {
    daemon.start_workers({.workers = {{"w", shell("exit 3")}},
                          .on_exit = [&](const WorkerExit&) { daemon.shutdown(); }});
  };
  daemon.run();
  EXPECT_THAT(messages(), ElementsAre("worker w failed: exit 3; restarting in 1 s"));
}

TEST_F(InProcess, OurOwnStopIsNotLoggedAsAFailure) {
  std::shared_ptr<Event> task;
  std::shared_ptr<Event> workers;
  daemon.when_initializing = [&] {
    const auto started_task = daemon.start_task(Command{{"sleep", "1000"}});
    const auto started_workers = daemon.start_workers({{{"w", Command{{"sleep", "1000"}}}}});
    started_task->stop();
    started_workers->stop();
    task = started_task;
    workers = started_workers;
  };
  daemon.when_executing = [&] {
    if (!task->active() && !workers->active()) daemon.shutdown();
  };
  EXPECT_EQ(daemon.run(), 0);
  EXPECT_THAT(messages(), AllOf(Contains("a task was stopped: killed by SIGTERM"),
                                Each(Not(HasSubstr("failed")))));
}

TEST_F(InProcess, AnExceptionIsLoggedTheChildrenAreStoppedAndTheCodeIsOne) {
  const ProcessOutput output = isolated([&] {
    daemon.when_initializing = [&] {
      daemon.start_task(Command{{"sleep", "1000"}},
                        [&](const auto& task) { daemon.log(to_string(task.value().status)); });
    };
    daemon.on_shutdown([] { throw std::runtime_error("second"); });
    EXPECT_EQ(run_steps({[] { throw std::runtime_error("first"); }}), 1);
  });
  EXPECT_THAT(messages(), ElementsAre("error: first", "error: second", "killed by SIGTERM"));
  EXPECT_THAT(output.err, HasSubstr("error: first"));
}

TEST_F(InProcess, AnExceptionFromOnLineStillLeavesTheWorkersTheirGrace) {
  daemon.when_executing = [] {};
  daemon.when_initializing = [&] {
    daemon.start_workers({.workers = {{"w", shell("echo hello; exec sleep 1000")}},
                          .on_exit = [&](const auto& exit) { daemon.log(to_string(exit.status)); },
                          .on_line = [](auto&&...) { throw std::runtime_error("full"); }});
  };
  isolated([&] { EXPECT_EQ(daemon.run(), 1); });
  EXPECT_THAT(messages(), ElementsAre("error: full", "killed by SIGTERM"));
}

TEST_F(InProcess, NoEventOfAPluginRunsAfterItsTearDown) {
  struct Busy : Daemon::Plugin {
    void set_up(Daemon& /*daemon*/) override {
      add<IntervalEvent>(0s, [this] { EXPECT_FALSE(is_torn_down); })->keep_loop_alive(false);
    }
    void tear_down(Daemon& /*daemon*/) override { is_torn_down = true; }
    bool is_torn_down = false;
  };
  EXPECT_EQ(daemon.add_plugin(std::make_shared<Busy>()).run(), 0);
}

TEST_F(InProcess, APluginNeedOverrideNothing) {
  EXPECT_EQ(daemon.add_plugin(std::make_shared<Daemon::Plugin>()).run(), 0);
}

TEST_F(InProcess, OnlyPluginsThatWereSetUpAreTornDown) {
  for (const char* name : {"a", "broken", "c"}) {
    daemon.add_plugin(std::make_shared<NamedPlugin>(name));
  }
  isolated([&] { EXPECT_EQ(daemon.run(), 1); });
  EXPECT_THAT(messages(), ElementsAre("set up a", "error: broken plugin", "tear down a"));
}

TEST_F(InProcess, APathThatCannotBeWrittenStopsItBeforeInitialize) {
  ASSERT_EQ(::mkfifo(dir.path("fifo").c_str(), 0600), 0);
  const ProcessOutput output = isolated([&] {
    daemon.when_initializing = [] { ADD_FAILURE(); };
    EXPECT_EQ(daemon.set_pid_file("/no-such/a.pid").run(), 1);
    EXPECT_EQ(Scripted{}.set_pid_file(dir.path("fifo")).run(), 1);
    EXPECT_EQ(Scripted{}.set_log_file("/no-such/a.log").run(), 1);
  });
  EXPECT_THAT(output.err, AllOf(HasSubstr("open pid file /no-such/a.pid: No such file"),
                                HasSubstr("write pid file " + dir.path("fifo")),
                                HasSubstr("open log /no-such/a.log: No such file")));
  EXPECT_TRUE(std::filesystem::exists(dir.path("fifo")));
}

TEST_F(InProcess, AChildThatExitsLeavesThePidFile) {
  daemon.when_executing = [] {};
  daemon.when_initializing = [&] {
    daemon.start_task([] { std::exit(0); },
                      [&](const auto&) {
                        EXPECT_EQ(content_of(dir.path("pid")), std::to_string(::getpid()) + '\n');
                        daemon.shutdown();
                      });
  };
  daemon.set_pid_file(dir.path("pid")).run();
  EXPECT_FALSE(std::filesystem::exists(dir.path("pid")));
}

}  // namespace
