#include <sys/syscall.h>

#include <cstring>
#include <iostream>

#include "tests/support/test.hpp"

namespace {

TEST(Fork, AnswersByPrintingAndChangesOnlyItsOwnCopy) {
  int number = 20;
  EXPECT_EQ(run_program(Fork{[&] { std::cout << ++number * 2; }}).out, "42");
  EXPECT_EQ(number, 20);
}

TEST(Fork, AnExceptionBecomesItsStatus) {
  const ExitStatus status = run_program(Fork{[] { throw std::runtime_error("oops"); }}).status;
  EXPECT_EQ(status.exception_text, "oops");
  EXPECT_EQ(to_string(status), "exit 1 (oops)");
  EXPECT_THAT(run_program(Fork{[] { throw 7; }}).status.exception_text, Not(IsEmpty()));
  const Fork wordy{[] { throw std::runtime_error(std::string(1'000'000, 'x')); }};
  EXPECT_THAT(run_program(wordy).status.exception_text, StartsWith("xxx"));
}

TEST(Fork, NeitherRepeatsOurBufferedOutputNorRunsOurExitHandlers) {
  const ProcessOutput parent = isolated([] {
    std::atexit([] { std::cout << "(exit handler)"; });
    std::cout << "parent ";
    const ProcessOutput child = run_program(Fork{[] {
      std::cout << "child";
      std::exit(4);
    }});
    std::cout << child.out << ' ' << child.status;
  });
  EXPECT_EQ(parent.out, "parent child exit 4");
}

TEST(Fork, ItsLinesAreNotLostWhenItIsKilled) {
  const Fork function{[] {
    std::cout << "last words" << '\n';
    std::raise(SIGKILL);
  }};
  EXPECT_EQ(run_program(function).out, "last words\n");
}

TEST(Fork, StartsWithNoLoopAndMayRunItsOwn) {
  const Fork function{[] {
    std::cout << thrown<std::logic_error>([] { EventLoop::current(); }).substr(0, 7);
    EventLoop{}.run([] { add<TimerEvent>(1ms, [] { std::cout << ", own loop"; }); });
  }};
  EXPECT_EQ(run_program(function).out, "no loop, own loop");
}

TEST(Fork, LosesOnlyCloseOnExecDescriptorsThatAreNotShared) {
  const Fd kept{::open("/dev/null", O_WRONLY)};
  const Fd lost{::open("/dev/null", O_WRONLY | O_CLOEXEC)};
  const Fd shared{::open("/dev/null", O_WRONLY | O_CLOEXEC)};
  Fork function{[&] {
    for (const Fd* fd : {&kept, &lost, &shared}) std::cout << ::write(fd->get(), "x", 1) << ' ';
  }};
  EXPECT_EQ(run_program(function.share(shared)).out, "1 -1 1 ");
}

TEST(Fork, ALostDescriptorNeverStandsForAnotherFile) {
  const Fd lost{::open("/dev/null", O_WRONLY | O_CLOEXEC)};
  const Fork function{[&] {
    while (::open("/dev/null", O_WRONLY) < lost.get()) {
    }
    if (::write(lost.get(), "x", 1) < 0) std::cout << std::strerror(errno);
  }};
  EXPECT_EQ(run_program(function).out, "Bad file descriptor");
}

TEST(Fork, DoesNotStartIfWhatItSharesHasBecomeAnotherFile) {
  Pipe pipe = make_pipe();
  const Fork function = Fork{[] {}}.share(pipe.read_end);
  pipe = {};
  pipe = make_pipe();
  EXPECT_THAT(thrown<std::system_error>([&] { run_program(function); }), HasSubstr("share()"));
  EXPECT_THROW(Fork{[] {}}.share(Fd{}), std::invalid_argument);
}

TEST(Fork, WritingToOnePointsToShare) {
  EventLoop loop;
  const auto child = loop.add<ProcessEvent>(Fork{[] {}});
  EXPECT_THAT(thrown<std::logic_error>([&] { child->write("x"); }), HasSubstr("share()"));
  loop.run();
}

TEST(Fork, NeitherWaitsForAFileThatAnotherThreadHoldsNorRepeatsItsBuffer) {
  const TempDir dir;
  FILE* const file = std::fopen(dir.path("log").c_str(), "w");
  std::fputs("once", file);
  for (FILE* const held : {stdin, file}) ::flockfile(held);  // As a call that is waiting does.
  std::thread{[] { run_program(Fork{[] {}}); }}.join();
  for (FILE* const held : {stdin, file}) ::funlockfile(held);
  std::fclose(file);
  EXPECT_EQ(content_of(dir.path("log")), "once");
}

TEST(Fork, SeesWhatWeHaveWrittenToAFileAndItsOwnWritesAreNotLost) {
  const TempDir dir;
  FILE* const file = std::fopen(dir.path("log").c_str(), "w");
  std::fputs("parent ", file);
  run_program(Fork{[&] { std::fputs("child", file); }});
  std::fclose(file);
  EXPECT_EQ(content_of(dir.path("log")), "parent child");
}

TEST(Fork, WithAStopFlagIsStoppedWithoutHarmToTheCommandThatItIsRunning) {
  const TempDir dir;
  const std::string job = "echo busy; until [ -e " + dir.path("go") + " ]; do sleep 0.01; done";
  EventLoop loop;
  Log lines;
  const auto child = loop.add<ProcessEvent>(Fork{[&](const StopFlag& stop) {
    const int status = std::system(job.c_str());
    std::cout << "job " << status << ", asked " << stop.requested();
  }});
  child->on_line([&](Stream, std::string_view line) {
    lines.emplace_back(line);
    child->stop(1h);
    dir.write("go", "");
  });
  loop.run();
  EXPECT_THAT(lines, ElementsAre("busy", "job 0, asked 1"));
}

TEST(Fork, ASignalSentStraightAwayReachesItAndNotOurWatcher) {
  EventLoop loop;
  loop.add<SignalEvent>(SIGTERM, [] { ADD_FAILURE(); });
  int terminated = 0;
  for (int i = 0; i < 30; ++i) {
    loop.add<ProcessEvent>(Fork{[] { ::pause(); }},
                           [&](Result<ProcessOutput> child) {
                             terminated += static_cast<int>(child.value().status.signal == SIGTERM);
                           })
        ->stop(1h);
  }
  loop.run();
  EXPECT_EQ(terminated, 30);
}

TEST(Fork, WithAStopFlagSurvivesTermAndALaterSignalEventHearsIt) {
  const Fork function{[](const StopFlag& stop) {
    while (!stop.requested()) std::this_thread::sleep_for(1ms);
    EventLoop loop;
    loop.add<SignalEvent>(SIGTERM, [] { std::cout << "heard"; });
    loop.step();
  }};
  EventLoop loop;
  ProcessOutput output;
  loop.add<ProcessEvent>(function, [&](Result<ProcessOutput> child) { output = child.value(); })
      ->stop(1h);
  loop.run();
  EXPECT_TRUE(output.status.ok());
  EXPECT_EQ(output.out, "heard");
}

TEST(Fork, ThatTheSystemRefusesIsAnErrorThatNamesTheCause) {
  const auto error_without = [](long call, int code) {
    const ProcessOutput output = isolated([&] {
      break_system_call(call, code);
      std::cout << thrown<std::system_error>([] { run_program(Fork{[] {}}); });
    });
    return output.out;
  };
  EXPECT_THAT(error_without(SYS_clone, EAGAIN), HasSubstr("too many processes"));
  EXPECT_THAT(error_without(SYS_setsid, EPERM), StartsWith("set up a child"));
}

TEST(Fork, WorksWithoutProc) {
  isolated([] {
    const Pipe pipe = make_pipe();
    break_system_call(SYS_openat, ENOENT);
    EXPECT_EQ(run_program(Fork{[&] { std::cout << ::fcntl(pipe.read_end.get(), F_GETFD); }}).out,
              "-1");
  });
}

}  // namespace
