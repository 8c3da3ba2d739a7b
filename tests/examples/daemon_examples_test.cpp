// The daemons in examples/ that are spoken to while they run.

#include "tests/examples/listening.hpp"

namespace {

TEST(StatusPort, AnswersARequestThatArrivesInPiecesWithEachWorkersStatus) {
  Listening daemon{example("status_port", {"0"})};
  const Fd client = daemon.join("\r\nGET / HTTP/1.1\r\nHost: local");
  std::this_thread::sleep_for(10ms);
  put(client, "host\r\n\r\n");
  EXPECT_THAT(rest_for(client),
              MatchesRegex("HTTP/1.0 200 OK\r\n.*\r\n\r\n"
                           "steady up as [0-9]+, restarts: 0\nflaky (up|down).*\n"));
  daemon.end_with();
}

TEST(StatusPort, GivesABodyOnlyToGet) {
  Listening daemon{example("status_port", {"0"})};
  EXPECT_THAT(daemon.ask("HEAD / HTTP/1.1\r\n\r\n"),
              AllOf(StartsWith("HTTP/1.0 200"), EndsWith("\r\n\r\n")));
  EXPECT_THAT(daemon.ask("DELETE / HTTP/1.1\r\n\r\n"),
              AllOf(StartsWith("HTTP/1.0 405"), EndsWith("\r\n\r\n")));
  daemon.end_with();
}

TEST(StatusPort, TermAnswersOneWhoHasBegunToAskAndClosesTheIdle) {
  Listening daemon{traced(example("status_port", {"0"}))};
  const Fd idle = daemon.join();
  const Fd busy = daemon.join("GET / HTTP/1.1\r\n");
  daemon.child->send_signal(SIGTERM);
  EXPECT_EQ(rest_for(idle), "");
  put(busy, "\r\n");
  EXPECT_THAT(rest_for(busy), HasSubstr("\r\n\r\nsteady "));
  daemon.await_success();
  EXPECT_THAT(daemon.output, Not(HasSubstr("cut off")));
}

class Reload : public testing::Test {
 protected:
  void install(const std::string& name, const std::string& text,
               const std::string& then = "exec sleep 1000") const {
    const std::string script = "#!/bin/sh\necho " + text + '\n' + then + '\n';
    std::filesystem::permissions(dir.write(name, script), std::filesystem::perms::owner_all);
  }

  // Sends HUPs until the worker named "once" has run twice more.
  static void expect_reloads_to_run_it(Running& daemon) {
    daemon.await("[once] hello\n");
    EXPECT_TRUE(eventually([&] {
      daemon.child->send_signal(SIGHUP);
      std::this_thread::sleep_for(50ms);
      for (int pass = 0; pass < 10; ++pass) daemon.loop.step(0s);
      const Log lines = lines_of(daemon.output);
      return std::count(lines.begin(), lines.end(), "[once] hello") >= 3;
    }));
    daemon.end_with();
  }

  TempDir dir;
};

TEST_F(Reload, AHupWorksAfterTheLastWorkerHasEnded) {
  install("once", "hello", "exit 0");
  Running daemon{example("reload", {dir.path()})};
  expect_reloads_to_run_it(daemon);
}

TEST_F(Reload, AHupStartsAWorkerThatHasEndedWhileOthersRun) {
  install("once", "hello", "exit 0");
  install("steady", "hello");
  Running daemon{example("reload", {dir.path()})};
  expect_reloads_to_run_it(daemon);
}

TEST_F(Reload, AHupChangesOnlyTheWorkersWhoseProgramsHaveChanged) {
  install("same", "hello");
  install("changed", "one");
  install("gone", "$$ is my pid");
  std::filesystem::last_write_time(dir.path("changed"),
                                   std::filesystem::last_write_time(dir.path("changed")) - 1h);
  Running daemon{example("reload", {dir.path()})};
  for (const char* line : {"[same] hello", "[changed] one", "is my pid"}) daemon.await(line);
  const pid_t gone = std::stoi(daemon.output.substr(daemon.output.find("[gone] ") + 7));

  install("changed", "two");
  install("new", "hello");
  std::filesystem::remove(dir.path("gone"));
  daemon.child->send_signal(SIGHUP);
  for (const char* line : {"[changed] two", "[new] hello"}) daemon.await(line);
  EXPECT_TRUE(eventually([&] { return !is_alive(gone); }));
  daemon.end_with();
  EXPECT_THAT(lines_of(daemon.output), Contains("[same] hello").Times(1));
}

}  // namespace
