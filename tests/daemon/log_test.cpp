// The log: its form, rotation, a full disk, and a reader that is slow.

#include <sys/resource.h>

#include <iostream>

#include "tests/daemon/fixture.hpp"

namespace {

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

// The daemon's stderr is a pipe, which is read only when the test says so.
struct SlowStderr : InProcess {
  SlowStderr() { daemon.set_log_file({}); }

  void start(int flags = 0) {
    ::fcntl(pipe.write_end.get(), F_SETFL, flags);
    Fork program{[this] {
      ::dup2(pipe.write_end.get(), STDERR_FILENO);
      std::exit(daemon.run());
    }};
    child = loop.add<ProcessEvent>(program.share(pipe.write_end),
                                   [this](const auto& end) { status = end.value().status; });
    child->on_line([this](Stream, std::string_view line) { said.emplace_back(line); });
  }

  void log_many() {
    for (int i = 0; i < 5000; ++i) daemon.log("entry " + std::to_string(i));
    std::cout << "logged" << std::endl;
  }

  Log read_to_the_end() {
    std::string text;
    run_until(loop, [&] {
      text += detail::read_what_is_there(pipe.read_end);
      return !child->active();
    });
    return messages_in(text + detail::read_what_is_there(pipe.read_end));
  }

  Pipe pipe = make_pipe();
  Log said;
  ExitStatus status;
  std::shared_ptr<ProcessEvent> child;
  EventLoop loop;
};

TEST_F(SlowStderr, GetsEveryEntryInOrderThoughItIsNonBlocking) {
  daemon.set_task_grace(1h);
  daemon.when_initializing = [&] { log_many(); };
  start(O_NONBLOCK);
  run_until(loop, [&] { return !said.empty(); });
  const Log entries = read_to_the_end();
  ASSERT_THAT(entries, SizeIs(5000));
  for (std::size_t i = 0; i < 5000; ++i) ASSERT_EQ(entries[i], "entry " + std::to_string(i));
  EXPECT_TRUE(status.ok()) << status;
}

TEST_F(SlowStderr, GetsATasksEntriesTooAndNoneOfTheDaemonsTwice) {
  daemon.when_executing = [] {};
  daemon.set_task_grace(1h);
  daemon.when_initializing = [&] {
    log_many();
    daemon.start_task([&] { log_many(); }, [&](const auto&) { daemon.shutdown(); });
  };
  start(O_NONBLOCK);
  run_until(loop, [&] { return !said.empty(); });
  EXPECT_THAT(read_to_the_end(), AllOf(SizeIs(10'000), Each(StartsWith("entry "))));
}

TEST_F(SlowStderr, ThatHasStalledDoesNotDefeatTermAndMakesTheCodeOne) {
  daemon.when_executing = [] {};
  daemon.set_task_grace(0s);
  daemon.when_initializing = [&] { log_many(); };
  start();
  run_until(loop, [&] { return !said.empty(); });
  child->send_signal(SIGTERM);
  loop.run();
  EXPECT_EQ(status.code, 1);
}

TEST_F(SlowStderr, IsGivenUpOnAtASecondSignalAndTheLogFileSaysSo) {
  daemon.when_executing = [] {};
  daemon.set_log_file(log_path).set_verbose(true).set_task_grace(1h);
  daemon.when_initializing = [&] { log_many(); };
  daemon.on_shutdown([] { std::cout << "stopping" << std::endl; });
  start();
  for (const char* step : {"logged", "stopping"}) {
    run_until(loop, [&] { return !said.empty() && said.back() == step; });
    child->send_signal(SIGTERM);
  }
  loop.run();
  EXPECT_EQ(status.code, 1);
  EXPECT_THAT(messages().back(),
              MatchesRegex("error: nobody read the last [0-9]+ bytes of the log"));
}

}  // namespace
