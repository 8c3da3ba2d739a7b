// Daemons that are real programs: the background, the pid file's lock, and auto-restart.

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
  EXPECT_TRUE(eventually([&] { return !entries_with(": [t] 100%s\\x0dsure").empty(); }));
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

TEST_F(RealDaemon, AutoRestartWorksInTheForeground) {
  EventLoop loop;
  ExitStatus status;
  const auto daemon = loop.add<ProcessEvent>(command({"restart"}),
                                             [&](const auto& end) { status = end.value().status; });
  run_until(loop, [&] { return entries_with("initialize").size() >= 3; });
  daemon->stop(1h);
  loop.run();
  EXPECT_TRUE(status.ok()) << status;
}

TEST_F(RealDaemon, TermDuringTheRestartsShutdownCallsItOff) {
  EXPECT_TRUE(run_program(command({"restart", "term-in-restart"})).status.ok());
  EXPECT_THAT(entries_with("initialize"), SizeIs(1));
}

}  // namespace
