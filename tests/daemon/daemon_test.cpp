// Daemons that run inside the test's own process.

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <iostream>

#include <eventloop/daemon/daemon.hpp>

#include "tests/support/test.hpp"

namespace {

class Scripted : public Daemon {
 public:
  std::function<void()> when_initializing = [] {};
  std::function<void()> when_executing = [this] { shutdown(); };

 private:
  void initialize() override { when_initializing(); }
  void execute() override { when_executing(); }
};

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

Log messages_in(const std::string& log) {
  Log messages;
  for (const std::string& line : lines_of(log)) {
    messages.push_back(line.substr(line.find(": ", 26) + 2));
  }
  return messages;
}

struct InProcess : testing::Test {
  InProcess() { daemon.set_log_file(log_path).set_loop_interval(1ms); }
  Log messages() const { return messages_in(content_of(log_path)); }
  bool has_logged(const std::string& text) const {
    return testing::Value(messages(), Contains(text));
  }

  // Runs one step in each execute(), and then shuts down.
  int run_steps(const std::vector<std::function<void()>>& steps) {
    daemon.when_executing = [&] {
      daemon.iterations() <= steps.size() ? steps[daemon.iterations() - 1]() : daemon.shutdown();
    };
    return daemon.run();
  }

  TempDir dir;
  std::string log_path = dir.path("log");
  Scripted daemon;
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
  EXPECT_EQ(run_steps({[] { std::raise(SIGINT); }}), 0);
  EXPECT_THAT(signals, ElementsAre(SIGKILL, SIGKILL));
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

TEST_F(InProcess, AfterAPluginsTearDownNothingRunsAndATermStillCallsOffARestart) {
  struct Busy : Daemon::Plugin {
    void set_up(Daemon& /*daemon*/) override {
      add<IntervalEvent>(0s, [this] { EXPECT_FALSE(is_torn_down); });
    }
    void tear_down(Daemon& /*daemon*/) override {
      is_torn_down = true;
      std::raise(SIGTERM);
    }
    bool is_torn_down = false;
  };
  daemon.when_executing = [] {};
  // Without execve(), a restart is an error and not a second run of this suite.
  isolated([&] {
    break_system_call(SYS_execve, EPERM);
    EXPECT_EQ(daemon.add_plugin(std::make_shared<Busy>()).set_auto_restart_interval(1ms).run(), 0);
  });
}

TEST_F(InProcess, ARestartThatFailsIsAnError) {
  daemon.when_executing = [] {};
  isolated([&] {
    break_system_call(SYS_execve, ENOENT);
    EXPECT_EQ(daemon.set_auto_restart_interval(1ms).run(), 1);
  });
  EXPECT_THAT(messages(), ElementsAre(StartsWith("error: restart /")));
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

using DaemonLog = InProcess;

TEST_F(DaemonLog, HasLocalTimeBothPidsAndOneLineAnEntry) {
  const ProcessOutput output = isolated([&] {
    ::setenv("TZ", "XXX-10", 1);  // Ten hours ahead of UTC.
    const std::time_t before = std::time(nullptr);
    daemon.set_verbose(true);
    run_steps({[&] { daemon.log("one\n2027-01-01 forged"); }});
    std::tm logged{};
    ::strptime(content_of(log_path).c_str(), "%F %T", &logged);
    EXPECT_NEAR(static_cast<double>(::timegm(&logged) - before), 10 * 3600, 600);
  });
  EXPECT_EQ(output.err, content_of(log_path));
  EXPECT_THAT(output.err, MatchesRegex("[0-9-]{10} [0-9:]{8}\\.[0-9]{4}: [0-9 ]{13,15}: "
                                       "one\\\\x0a2027-01-01 forged\n"));
}

TEST_F(DaemonLog, AChildWritesTheDaemonsPidAndThenItsOwn) {
  pid_t child = 0;
  daemon.when_initializing = [&] {
    child = daemon.start_task([&](const StopFlag&) { daemon.log("hello"); })->pid();
  };
  daemon.run();
  EXPECT_THAT(content_of(log_path), MatchesRegex(".*: " + std::to_string(::getpid()) + " +" +
                                                 std::to_string(child) + ": hello\n"));
}

TEST_F(DaemonLog, WithNoFileATasksEntriesReachTheDaemonsStderr) {
  const ProcessOutput output = isolated([&] {
    daemon.when_initializing = [&] {
      daemon.start_task([&](const StopFlag&) { daemon.log("from a task"); });
    };
    daemon.set_log_file({}).run();
  });
  EXPECT_THAT(messages_in(output.err), ElementsAre("from a task"));
}

TEST_F(DaemonLog, DebugObeysItsSwitchAndLevelAndAnOverrunIsLevelTwo) {
  const auto slow = [&] {
    daemon.debug(3, "too detailed");
    std::this_thread::sleep_for(3ms);
  };
  daemon.debug(1, "switched off");
  daemon.set_debug(true).set_debug_level(2);
  run_steps({slow});
  EXPECT_THAT(messages(), AllOf(Contains(StartsWith("overrun")), Not(Contains("too detailed")),
                                Not(Contains("switched off"))));
}

TEST_F(DaemonLog, SurvivesTruncationAndFollowsARotation) {
  run_steps({[&] {
               daemon.log("lost to the truncation");
               std::filesystem::resize_file(log_path, 0);
               daemon.log("old");
               std::filesystem::rename(log_path, dir.path("log.1"));
               std::raise(SIGHUP);
             },
             [&] { daemon.log("new"); }});
  EXPECT_THAT(content_of(dir.path("log.1")), MatchesRegex("2[^\n]*: old\n"));
  EXPECT_THAT(messages(), ElementsAre("new"));
}

TEST_F(DaemonLog, ARelativePathMeansWhatItDidWhenItWasSet) {
  isolated([&] {
    std::filesystem::current_path(dir.path());
    daemon.set_log_file("log");
    std::filesystem::create_directory("elsewhere");
    std::filesystem::current_path("elsewhere");
    run_steps({[&] { daemon.log("here"); }});
  });
  EXPECT_THAT(messages(), ElementsAre("here"));
}

TEST_F(DaemonLog, KeepsTheOldFileWhenReopeningFails) {
  run_steps({[&] {
               std::filesystem::rename(log_path, dir.path("log.1"));
               std::filesystem::create_directory(log_path);
               std::raise(SIGHUP);
             },
             [&] { daemon.log("still here"); }});
  EXPECT_THAT(messages_in(content_of(dir.path("log.1"))),
              ElementsAre(HasSubstr("Is a directory"), "still here"));
}

TEST_F(DaemonLog, AFullDiskIsReportedOnceAndAgainInTheLogWhenThereIsRoom) {
  const ProcessOutput output = isolated([&] {
    const auto limit_files_to = [](rlim_t size) {
      const rlimit limit{size, RLIM_INFINITY};
      ::setrlimit(RLIMIT_FSIZE, &limit);
    };
    const int code =
        run_steps({[&] { limit_files_to(10); }, [&] { daemon.log("a"); }, [&] { daemon.log("b"); },
                   [&] { limit_files_to(RLIM_INFINITY); }, [&] { daemon.log("c"); }});
    EXPECT_EQ(code, 0);
  });
  EXPECT_THAT(messages_in(output.err), ElementsAre(StartsWith("write log"), "a", "b"));
  EXPECT_THAT(
      lines_of(content_of(log_path)),
      ElementsAre(SizeIs(10), HasSubstr(": 2 entries could not be"), testing::EndsWith(": c")));
}

}  // namespace
