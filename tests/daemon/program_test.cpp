// Daemons that are real programs: the background, the pid file's lock, and auto-restart.

#include <sys/file.h>

#include <eventloop/system/signal_mask.hpp>

#include "tests/support/test.hpp"

namespace {

struct RealDaemon : testing::Test {
  ~RealDaemon() override {
    if (background > 1 && is_alive(background)) ::kill(background, SIGKILL);
  }

  Command command(Log words) const {
    words.insert(words.begin(), built("tests/programs/daemon"));
    return {words, dir.path()};
  }

  void start_in_background(Log words = {}) {
    words.emplace_back("background");
    const ProcessOutput launcher = run_program(command(words));
    ASSERT_TRUE(launcher.status.ok()) << launcher.err;
    background = std::stoi(content_of(pid_path));  // It is there as soon as the launcher returns.
    ASSERT_GT(background, 1);
  }

  void end_background(int signal) {
    ASSERT_GT(background, 1);
    ::kill(background, signal);
    EXPECT_TRUE(eventually([&] { return !is_alive(background); }));
    background = 0;
  }

  Log entries_with(const std::string& text) const {
    Log lines = lines_of(content_of(dir.path("daemon.log")));
    std::erase_if(lines,
                  [&](const std::string& line) { return line.find(text) == std::string::npos; });
    return lines;
  }

  // Runs it in the foreground until the condition holds, and then expects SIGTERM to end it well.
  static void run_it_until(const Program& program, const std::function<bool()>& condition) {
    EventLoop loop;
    ProcessOutput end;
    const auto daemon = loop.add<ProcessEvent>(program, [&](const auto& it) { end = it.value(); });
    run_until(loop, [&] { return !daemon->active() || condition(); });
    daemon->stop(1h);
    loop.run();
    EXPECT_TRUE(end.status.ok()) << end.status << '\n' << end.err;
  }

  // A script in which "$0" is the daemon.
  Command script(const std::string& text) const {
    return {{"sh", "-c", text, built("tests/programs/daemon")}, dir.path()};
  }

  bool has_started(std::size_t times) const { return entries_with("initialize").size() >= times; }

  TempDir dir;
  std::string pid_path = dir.path("daemon.pid");
  pid_t background = 0;
};

TEST_F(RealDaemon, InTheBackgroundItIsDetachedAndItsRelativePathsStillWork) {
  start_in_background();
  EXPECT_EQ(::getsid(background), background);
  const std::filesystem::path process = "/proc/" + std::to_string(background);
  EXPECT_EQ(std::filesystem::read_symlink(process / "cwd"), "/");
  for (const char* stream : {"fd/0", "fd/1", "fd/2"}) {
    EXPECT_EQ(std::filesystem::read_symlink(process / stream), "/dev/null");
  }
  EXPECT_THAT(entries_with("initialize"), SizeIs(1));
  end_background(SIGTERM);
  EXPECT_FALSE(std::filesystem::exists(pid_path));
}

TEST_F(RealDaemon, InTheBackgroundWhatWorkersPrintGoesToTheLog) {
  start_in_background({"talker", "verbose"});
  EXPECT_TRUE(eventually([&] { return !entries_with(": [t] 100%s\\x07sure").empty(); }));
  end_background(SIGTERM);
  EXPECT_EQ(content_of(dir.path("syslog")), "");
}

TEST_F(RealDaemon, InTheBackgroundWithNoLogFileEntriesGoToSyslog) {
  start_in_background({"talker", "no-log-file"});
  EXPECT_TRUE(eventually(
      [&] { return testing::Value(content_of(dir.path("syslog")), HasSubstr(": [t] 100%s")); }));
  end_background(SIGTERM);
}

TEST_F(RealDaemon, TheLauncherSaysWhyStartUpFailed) {
  for (const auto& [word, why] : {std::pair{"throw", "no database"},
                                  {"bad-worker", "no-such-tool"},
                                  {"crash", "ended during start-up"}}) {
    EXPECT_FALSE(std::filesystem::exists(pid_path));
    const ProcessOutput launcher = run_program(command({"background", word}));
    EXPECT_EQ(launcher.status.code, 1);
    EXPECT_THAT(launcher.err, HasSubstr(why));
  }
}

TEST_F(RealDaemon, ASecondCopyIsRefusedWithTheFirstOnesPid) {
  start_in_background();
  const ProcessOutput second = run_program(command({}));
  EXPECT_EQ(second.status.code, 1);
  EXPECT_THAT(second.err, HasSubstr("already running as pid " + std::to_string(background)));
  EXPECT_EQ(std::stoi(content_of(pid_path)), background);
}

TEST_F(RealDaemon, APidFileThatNamesALiveStrangerOrSurvivedAKillIsHarmless) {
  dir.write("daemon.pid", std::to_string(::getpid()) + "\nand more\n");
  start_in_background({"worker"});
  EXPECT_EQ(content_of(pid_path), std::to_string(background) + '\n');
  ASSERT_TRUE(eventually([&] { return !entries_with(": worker").empty(); }));
  end_background(SIGKILL);
  start_in_background();
}

TEST_F(RealDaemon, AutoRestartKeepsThePidTheArgumentsAndTheLockThroughAStormOfHups) {
  start_in_background({"restart", "worker"});
  for (int i = 0; i < 10; ++i) EXPECT_EQ(run_program(command({"other"})).status.code, 1);
  EXPECT_TRUE(eventually(
      [&] { return ::kill(background, SIGHUP) == 0 && entries_with("initialize").size() >= 5; }));
  EXPECT_THAT(entries_with("initialize"),
              Each(testing::EndsWith(std::to_string(background) + ": initialize with 3 words")));
  end_background(SIGTERM);
  EXPECT_FALSE(std::filesystem::exists(pid_path));
}

TEST_F(RealDaemon, AutoRestartIsAWholeExitAndCarriesOverOnlyWhatItWasStartedWith) {
  run_it_until(script(R"(exec "$0" restart untidy 7>>rows)"), [&] { return has_started(4); });
  const std::size_t starts = entries_with("initialize").size();
  const Log rows = lines_of(content_of(dir.path("rows")));
  for (const char* row : {"member", "global", "stdio", "inherited"}) {
    EXPECT_THAT(rows, Contains(row).Times(starts));
  }
  const Log counts = entries_with("descriptors: ");
  EXPECT_THAT(counts, Each(testing::EndsWith(counts.at(0).substr(counts.at(0).rfind(' ')))));
  EXPECT_THAT(entries_with("environment: clean"), SizeIs(starts));
}

TEST_F(RealDaemon, LeavesAloneASignalThatTheProgramBlocksAlsoAfterARestart) {
  run_it_until(command({"restart", "block-xcpu"}), [&] { return has_started(3); });
  EXPECT_THAT(entries_with("blocked:"),
              AllOf(Not(IsEmpty()), Each(testing::EndsWith("blocked: XCPU"))));
}

TEST_F(RealDaemon, AutoRestartFollowsALinkThatADeployHasSwitched) {
  std::filesystem::create_directory(dir.path("2"));
  std::filesystem::permissions(dir.write("2/daemon", "#!/bin/sh\necho release 2\n"),
                               std::filesystem::perms::owner_all);
  std::filesystem::create_directory(dir.path("1"));
  std::filesystem::copy_file(built("tests/programs/daemon"), dir.path("1/daemon"));
  const std::string deploy = " restart &\n until [ -s daemon.log ]; do sleep 0.01; done; ";
  EXPECT_EQ(
      run_program(script("ln -s 1 current; current/daemon" + deploy + "ln -sfn 2 current; wait"))
          .out,
      "release 2\n");
  EXPECT_EQ(run_program(script("ln -sfn 1 current; cd current; ./daemon" + deploy +
                               "ln -sfn 2 ../current; wait"))
                .out,
            "release 2\n");
}

TEST_F(RealDaemon, AutoRestartWaitsForAProgramThatIsBeingReplaced) {
  run_it_until(script(R"(ln -s "$0" link; exec ./link restart vanish)"), [&] {
    if (!has_started(1) || std::filesystem::exists(dir.path("link"))) return false;
    std::this_thread::sleep_for(100ms);
    std::filesystem::create_symlink(built("tests/programs/daemon"), dir.path("link"));
    return has_started(2);
  });
}

TEST_F(RealDaemon, ARestartThatKeepsFailingIsAnError) {
  EXPECT_EQ(run_program(script(R"(ln -s "$0" link; exec ./link restart vanish)")).status.code, 1);
  EXPECT_THAT(entries_with("error: restart ./link: No such file"), SizeIs(1));
  EXPECT_FALSE(std::filesystem::exists(pid_path));
}

TEST_F(RealDaemon, AHupDuringTheRestartIsKeptEvenUnderNohup) {
  run_it_until(script(R"(exec nohup "$0" restart hup-in-destructor)"),
               [&] { return has_started(3); });
  EXPECT_THAT(entries_with("heard HUP"), Not(IsEmpty()));
}

TEST_F(RealDaemon, TermDuringTheRestartCallsItOff) {
  for (const char* word : {"term-in-restart", "term-in-destructor"}) {
    EXPECT_TRUE(run_program(command({"restart", word})).status.ok());
    EXPECT_FALSE(std::filesystem::exists(pid_path));
  }
  EXPECT_THAT(entries_with("initialize"), SizeIs(2));
}

// The test plays version 0.1.0 at its restart, with a SIGHUP waiting.
TEST_F(RealDaemon, ItTakesOverThePidAndTheLockFromAnOlderBuild) {
  const Fork older_build{[&] {
    std::filesystem::current_path(dir.path());
    const int lock = ::open("daemon.pid", O_RDWR | O_CREAT, 0644);
    ::flock(lock, LOCK_EX);
    const std::string handover = std::to_string(::getpid()) + ' ' + std::to_string(lock);
    ::setenv("EVENTLOOP_HANDOVER", handover.c_str(), 1);
    const detail::SignalsBlocked blocked{SIGHUP};
    std::raise(SIGHUP);
    ::execl(built("tests/programs/daemon").c_str(), "daemon", "background", nullptr);
  }};
  run_it_until(older_build, [&] {
    if (entries_with("heard HUP").empty()) return false;
    EXPECT_THAT(run_program(command({})).err, HasSubstr("already running"));
    return true;
  });
  EXPECT_THAT(entries_with("heard HUP"), SizeIs(1));
  EXPECT_FALSE(std::filesystem::exists(pid_path));
}

TEST_F(RealDaemon, ARestartAtTheLimitOnDescriptorsKeepsThoseThatItWasGiven) {
  run_it_until(script("ulimit -n 64; exec \"$0\" restart hoard 9>>given"),
               [&] { return has_started(4); });
  EXPECT_THAT(content_of(dir.path("given")), StartsWith("!!!"));
}

}  // namespace
