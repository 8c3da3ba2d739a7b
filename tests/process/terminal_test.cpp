// What the terminal does to a supervisor reaches its workers in good order.

#include <sys/wait.h>

#include "tests/support/test.hpp"

namespace {

// Starts one worker, and notes how it ends.
pid_t supervise_a_sleeper(EventLoop& loop, std::optional<ExitStatus>& status) {
  const auto supervisor = loop.add<SupervisorEvent>(
      SupervisorOptions{.workers = {{"a", Command{{"sleep", "1000"}}}},
                        .on_exit = [&](const WorkerExit& exit) { status = exit.status; }});
  return supervisor->status()[0].pid.value();
}

bool is_suspended(pid_t pid) {
  return content_of("/proc/" + std::to_string(pid) + "/status").find("State:\tT") !=
         std::string::npos;
}

TEST(Terminal, ASignalThatWouldHaveEndedUsStopsEverySupervisor) {
  for (const int signal : {SIGHUP, SIGQUIT}) {
    isolated([&] {
      EventLoop loop;
      std::optional<ExitStatus> first;
      std::optional<ExitStatus> second;
      supervise_a_sleeper(loop, first);
      supervise_a_sleeper(loop, second);
      std::raise(signal);
      loop.run();
      EXPECT_EQ(first.value().signal, SIGTERM);
      EXPECT_EQ(second.value().signal, SIGTERM);
    });
  }
}

TEST(Terminal, ASecondHangUpDoesNotCutTheGraceShortButASecondCtrlCDoes) {
  isolated([] {
    EventLoop loop;
    const auto supervisor = loop.add<SupervisorEvent>(
        SupervisorOptions{.workers = {{"deaf", shell("trap '' TERM; echo up; sleep 1000")}},
                          .grace = 1h,
                          .output = Output::Keep});
    run_until(loop, [&] { return !supervisor->read().empty(); });
    for (const int signal : {SIGHUP, SIGHUP, SIGINT}) {
      std::raise(signal);
      for (int pass = 0; pass < 10; ++pass) loop.step(1ms);
    }
    EXPECT_EQ(supervisor->running(), 1U);
    std::raise(SIGINT);
    loop.run();
  });
}

TEST(Terminal, AHangUpThatTheProgramHasAUseForStopsNothing) {
  const std::vector<std::function<void(EventLoop&)>> uses{
      [](EventLoop&) { std::signal(SIGHUP, SIG_IGN); },
      [](EventLoop&) { std::signal(SIGHUP, [](int) {}); },
      [](EventLoop& loop) { loop.add<SignalEvent>(SIGHUP, [] {}); }};
  for (const auto& use : uses) {
    for (const bool comes_first : {true, false}) {
      isolated([&] {
        std::optional<ExitStatus> status;
        EventLoop loop;
        if (comes_first) use(loop);
        const pid_t worker = supervise_a_sleeper(loop, status);
        if (!comes_first) use(loop);
        std::raise(SIGHUP);
        for (int pass = 0; pass < 3; ++pass) loop.step(0s);
        ::kill(worker, SIGUSR1);
        run_until(loop, [&] { return status.has_value(); });
        EXPECT_EQ(status.value().signal, SIGUSR1);
        EXPECT_THAT(loop.pending(), ElementsAre("supervisor"));  // Its restart is due.
      });
    }
  }
}

TEST(Terminal, AHandlerThatTheProgramInstallsOutlivesTheSupervisor) {
  isolated([] {
    EventLoop loop;
    loop.add<SupervisorEvent>(SupervisorOptions{});
    std::signal(SIGHUP, SIG_IGN);
    loop.run();
    EXPECT_EQ(std::signal(SIGHUP, SIG_DFL), SIG_IGN);
  });
}

TEST(Terminal, CtrlZPausesTheWorkersOfEverySupervisorAndOneFgResumesThem) {
  isolated([] {  // This process plays the shell.
    const Pipe pids = make_pipe();
    const pid_t job = ::fork();
    if (job == 0) {
      ::setpgid(0, 0);
      EventLoop loop;
      std::optional<ExitStatus> status;
      put(pids.write_end, std::to_string(supervise_a_sleeper(loop, status)) + '\n');
      put(pids.write_end, std::to_string(supervise_a_sleeper(loop, status)) + '\n');
      std::raise(SIGTSTP);
      loop.run();
      ::_exit(0);
    }
    ASSERT_GT(job, 0);
    int status = 0;
    ::waitpid(job, &status, WUNTRACED);
    EXPECT_TRUE(WIFSTOPPED(status));
    const Log workers = lines_of(detail::read_what_is_there(pids.read_end));
    EXPECT_THAT(workers, SizeIs(2));
    for (const std::string& pid : workers) {
      EXPECT_TRUE(eventually([&] { return is_suspended(std::stoi(pid)); }));
    }
    ::kill(job, SIGCONT);
    for (const std::string& pid : workers) {
      EXPECT_TRUE(eventually([&] { return !is_suspended(std::stoi(pid)); }));
    }
    ::kill(job, SIGTERM);
    ::waitpid(job, &status, WUNTRACED);
    EXPECT_EQ(status, 0);
  });
}

}  // namespace
