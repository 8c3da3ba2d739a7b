// A supervisor passing its workers' lines on, to readers that are quick, stalled or gone.

#include <malloc.h>
#include <pty.h>
#include <sys/wait.h>

#include <array>
#include <iostream>

#include "tests/support/test.hpp"

namespace {

void supervise(const SupervisorOptions& options) {
  EventLoop loop;
  loop.add<SupervisorEvent>(options);
  loop.run();
}

// Runs the loop, and gives the error that leaves it.
std::string error_from(EventLoop& loop) {
  return thrown<std::system_error>([&] { loop.run(); });
}

TEST(Forwarding, GivesWholeLinesThatAreNeverMixed) {
  const ProcessOutput output = isolated([] {
    supervise({.workers = {{"a", shell("yes aaaaaaa | head -n 30000; printf end")},
                           {"b", shell("yes bbbbbbbbbbbb | head -n 30000; echo oh >&2")}},
               .announce = false});
  });
  std::map<std::string, int> counts;
  for (const std::string& line : lines_of(output.out)) ++counts[line];
  EXPECT_EQ(counts, (decltype(counts){
                        {"[a] aaaaaaa", 30000}, {"[a] end", 1}, {"[b] bbbbbbbbbbbb", 30000}}));
  EXPECT_EQ(output.err, "[b] oh\n");
}

TEST(Forwarding, SaysWhoFailsRestartsAndIsGivenUpOn) {
  SupervisorOptions options{
      {{"a", shell("exit 3"), Restart::backoff({.first = 1ms, .max_restarts = 1})}}};
  EXPECT_THAT(
      lines_of(isolated([&] { supervise(options); }).err),
      ElementsAre("[a] failed: exit 3; restarting in 1 ms", "[a] failed: exit 3; giving up"));
  options.announce = false;
  EXPECT_EQ(isolated([&] { supervise(options); }).err, "");
}

TEST(Forwarding, AnUnfinishedLineDelaysNobodyAndComesAtTheExit) {
  const TempDir dir;
  const std::string file = dir.path("asked");
  const ProcessOutput output = isolated([&] {
    EventLoop loop;
    std::shared_ptr<SupervisorEvent> supervisor;
    supervisor = loop.add<SupervisorEvent>(SupervisorOptions{
        .workers = {{"prompt", shell("printf 'name? '; touch " + file + "; sleep 1000")},
                    {"log", shell("until [ -e " + file + " ]; do sleep 0.002; done; echo line")}},
        .on_exit = [&](const WorkerExit&) { supervisor->stop(); }});
    loop.run();
  });
  EXPECT_EQ(output.out, "[log] line\n[prompt] name? \n");
}

TEST(Forwarding, TakesALoneCrForTheEndOfALine) {
  const ProcessOutput output = isolated([] {
    supervise({{{"a", shell(R"(printf '\r1%%\r2%%\r'; sleep 0.02; printf '\ndone\r\n\r\n')")}}});
  });
  EXPECT_THAT(lines_of(output.out), ElementsAre("[a] 1%", "[a] 2%", "[a] done", "[a] "));
}

TEST(Forwarding, KeepsLinesWholeWhenStdoutAndStderrAreOnePipe) {
  const ProcessOutput output = isolated([] {
    ::dup2(STDOUT_FILENO, STDERR_FILENO);
    supervise({.workers = {{"a", shell("yes $(printf %09000d 0) | head -n 300")},
                           {"b", shell("yes $(printf %07000d 0) | head -n 300 >&2")}},
               .announce = false});
  });
  std::map<std::size_t, int> sizes;
  for (const std::string& line : lines_of(output.out)) ++sizes[line.size()];
  EXPECT_EQ(sizes, (decltype(sizes){{7004, 300}, {9004, 300}}));
}

TEST(Forwarding, WritesAWorkersLastWordsBeforeOnExitCanEndTheProgram) {
  const ProcessOutput output = isolated([] {
    supervise({.workers = {{"a", shell("printf why >&2; exit 3"), Restart::never()}},
               .on_exit = [](const WorkerExit&) { ::_exit(0); }});
  });
  EXPECT_EQ(output.err, "[a] why\n[a] failed: exit 3\n");
}

TEST(Forwarding, ToAReaderThatHasGoneStopsTheWorkers) {
  const ProcessOutput output = isolated([] {
    ::dup2(make_pipe().write_end.get(), STDOUT_FILENO);
    std::cerr << thrown<std::system_error>([] { supervise({{{"a", Command{{"yes"}}}}}); });
  });
  EXPECT_THAT(lines_of(output.err),
              ElementsAre("[supervisor] write stdout: Broken pipe", HasSubstr("were lost")));
}

TEST(Forwarding, ToAFullDiskIsSaidOnceAndFailsTheResultWhileTheWorkersCarryOn) {
  const ProcessOutput output = isolated([] {
    ::dup2(Fd{::open("/dev/full", O_WRONLY)}.get(), STDOUT_FILENO);
    const Command command = shell("yes 12345 | head -n 100000; echo done >&2");
    std::cerr << thrown<std::system_error>([&] { supervise({{{"a", command}}}); });
  });
  EXPECT_THAT(lines_of(output.err),
              ElementsAre("[supervisor] write stdout: No space left on device", "[a] done",
                          "1000000 bytes of the workers' output were lost: "
                          "write stdout: No space left on device"));
}

TEST(Forwarding, ToAClosedStdoutIsAnErrorAndNoHang) {
  isolated([] {
    ::close(STDOUT_FILENO);
    EXPECT_THROW(supervise({{{"a", Command{{"seq", "300000"}}}}}), std::system_error);
  });
}

TEST(Forwarding, ToATerminalThatNobodyReadsDoesNotFreezeTheLoop) {
  isolated([] {
    int keyboard = -1;
    int screen = -1;
    ASSERT_EQ(::openpty(&keyboard, &screen, nullptr, nullptr, nullptr), 0);
    ::dup2(screen, STDOUT_FILENO);
    EventLoop loop;
    const auto supervisor =
        loop.add<SupervisorEvent>(SupervisorOptions{{{"a", Command{{"seq", "50000"}}}}});
    run_until(loop, [&] { return supervisor->running() == 0; });
    supervisor->stop_now();
    EXPECT_THAT(error_from(loop), HasSubstr("stopped before stdout had taken them"));
  });
}

TEST(Forwarding, AStalledStdoutHoldsBackNobodysStderr) {
  isolated([] {
    const Pipe out = make_pipe();
    const Pipe err = make_pipe();
    ::dup2(out.write_end.get(), STDOUT_FILENO);
    ::dup2(err.write_end.get(), STDERR_FILENO);
    EventLoop loop;
    loop.add<SupervisorEvent>(SupervisorOptions{
        {{"a", shell("yes & sleep 0.2; echo a >&2; wait")}, {"b", shell("seq 200000 >&2")}}});
    std::string errors;
    run_until(loop, [&] {
      errors += detail::read_what_is_there(err.read_end);
      return errors.find("[a] a\n") != std::string::npos &&
             errors.find("[b] 200000\n") != std::string::npos;
    });
  });
}

TEST(Forwarding, ToASlowReaderOutlastsOneStopSignalButNotTwo) {
  const ProcessOutput output = isolated([] {
    const Pipe pipe = make_pipe();
    ::dup2(pipe.write_end.get(), STDOUT_FILENO);
    EventLoop loop{Time::Virtual};
    const auto supervisor =
        loop.add<SupervisorEvent>(SupervisorOptions{{{"a", Command{{"seq", "80000"}}}}});
    run_until(loop, [&] { return supervisor->running() == 0; });
    const auto reader = loop.add<IntervalEvent>(500ms, [&] {
      std::array<char, 5000> some{};
      ASSERT_GT(::read(pipe.read_end.get(), some.data(), some.size()), 0);
    });
    reader->keep_loop_alive(false);
    std::raise(SIGTERM);
    loop.add<TimerEvent>(17s, [&] {
      EXPECT_TRUE(supervisor->active());
      std::raise(SIGTERM);
    });
    const TimePoint start = loop.now();
    EXPECT_THAT(error_from(loop), HasSubstr("were lost"));
    EXPECT_EQ(loop.now() - start, 17s);
  });
  EXPECT_THAT(output.err, HasSubstr("bytes that stdout did not take"));
}

TEST(Forwarding, KeepsNoMemoryForALongLineThatHasGone) {
  isolated([] {
    ::dup2(Fd{::open("/dev/null", O_WRONLY)}.get(), STDOUT_FILENO);
    const auto in_use = [] { return ::mallinfo2().uordblks + ::mallinfo2().hblkhd; };
    const std::size_t before = in_use();
    const TempDir dir;
    EventLoop loop;
    const Command command = shell("head -c 20000000 /dev/zero; echo; seq 100000; touch " +
                                  dir.path("done") + "; sleep 1000");
    loop.add<SupervisorEvent>(SupervisorOptions{{{"a", command}}});
    run_until(loop, [&] { return std::filesystem::exists(dir.path("done")); });
    EXPECT_LT(in_use(), before + 5'000'000);
  });
}

TEST(Forwarding, ToAStalledReaderDelaysRestartsInTheEndAndCannotHoldOffAStop) {
  isolated([] {
    const Pipe pipe = make_pipe();
    ::dup2(pipe.write_end.get(), STDOUT_FILENO);
    EventLoop loop{Time::Virtual};
    int runs = 0;
    const auto supervisor = loop.add<SupervisorEvent>(SupervisorOptions{
        .workers = {{"a", Command{{"head", "-c", "60000", "/dev/zero"}}, Restart::always(0s)}},
        .on_exit = [&](const WorkerExit&) { ++runs; }});
    while (elapsed(loop) < 1s && runs < 1000) loop.step();
    EXPECT_LT(runs, 300);  // 16 MiB is 280 runs.
    supervisor->stop();
    EXPECT_THAT(error_from(loop), HasSubstr("were lost"));
  });
}

TEST(Forwarding, ToAStalledReaderHoldsUpTheWorkerButNotTheLoopAndLosesNothing) {
  isolated([] {
    const Pipe pipe = make_pipe();
    const Fd real_stdout{::dup(STDOUT_FILENO)};
    ::dup2(pipe.write_end.get(), STDOUT_FILENO);
    EventLoop loop;
    const auto supervisor = loop.add<SupervisorEvent>(
        SupervisorOptions{{{"a", shell("yes 0123456789abcde | head -n 500000")}}});
    for (int pass = 0; pass < 200; ++pass) loop.step(1ms);
    const std::size_t running_while_stalled = supervisor->running();
    std::size_t bytes = 0;
    for (bool alive = true; alive; bytes += detail::read_what_is_there(pipe.read_end).size()) {
      alive = loop.step(0s);
    }
    ::dup2(real_stdout.get(), STDOUT_FILENO);
    EXPECT_EQ(running_while_stalled, 1U);
    EXPECT_EQ(bytes, 500000U * 20);
  });
}

TEST(Forwarding, ToAStalledStdoutEndsWithStderrWholeAndACountOfWhatIsMissing) {
  const ProcessOutput output = isolated([] {
    const Pipe pipe = make_pipe();
    ::dup2(pipe.write_end.get(), STDOUT_FILENO);
    EventLoop loop;
    std::shared_ptr<SupervisorEvent> supervisor;
    supervisor = loop.add<SupervisorEvent>(SupervisorOptions{
        .workers = {{"a", shell("yes 12345 | head -n 50000; echo last words >&2")}},
        .on_exit = [&](const WorkerExit&) { supervisor->stop(0s); }});
    EXPECT_THAT(error_from(loop), HasSubstr("were lost"));
    std::cerr << 50000 * 10 - detail::read_what_is_there(pipe.read_end).size();
  });
  const Log lines = lines_of(output.err);
  ASSERT_THAT(lines, SizeIs(3));
  EXPECT_EQ(lines[0], "[a] last words");
  EXPECT_EQ(lines[1], "[supervisor] stopped with " + lines[2] + " bytes that stdout did not take");
}

TEST(Forwarding, IsFinishedWhenTheLoopIsDestroyedButNotByAForkedChildsCopy) {
  isolated([] {
    const Pipe pipe = make_pipe();
    ::dup2(pipe.write_end.get(), STDOUT_FILENO);
    auto loop = std::make_unique<EventLoop>();
    const auto supervisor =
        loop->add<SupervisorEvent>(SupervisorOptions{{{"a", shell("yes 12345 | head -n 9000")}}});
    run_until(*loop, [&] { return supervisor->running() == 0; });
    loop->step(0s);
    std::size_t bytes = detail::read_what_is_there(pipe.read_end).size();
    const pid_t child = ::fork();
    if (child > 0) ::waitpid(child, nullptr, 0);
    loop.reset();
    if (child == 0) ::_exit(0);
    bytes += detail::read_what_is_there(pipe.read_end).size();
    EXPECT_EQ(bytes, 9000U * 10);
  });
}

TEST(Forwarding, FollowsStdoutWhenTheProgramPointsItElsewhere) {
  const TempDir dir;
  isolated([&] {
    EventLoop loop;
    loop.add<SupervisorEvent>(SupervisorOptions{{{"a", shell("echo hello")}}});
    ASSERT_NE(std::freopen(dir.path("log").c_str(), "w", stdout), nullptr);
    loop.run();
  });
  EXPECT_EQ(content_of(dir.path("log")), "[a] hello\n");
}

TEST(Forwarding, ToOnLineComesBeforeTheExitAndReplacesOurOwnStreams) {
  const ProcessOutput output = isolated([] {
    Log log;
    supervise({.workers = {{"a", shell("echo out; printf err >&2")}},
               .on_exit = [&](const WorkerExit&) { log.emplace_back("exit"); },
               .on_line =
                   [&](const std::string& name, Stream stream, std::string_view line) {
                     log.push_back(name + (stream == Stream::Out ? " 1 " : " 2 ") += line);
                   }});
    EXPECT_THAT(log, ElementsAre("a 1 out", "a 2 err", "exit"));
  });
  EXPECT_EQ(output.out + output.err, "");
}

TEST(Forwarding, ToAnOnLineThatThrowsEndsTheSupervisorAndItsWorkers) {
  SupervisorOptions options{.workers = {{"a", shell("echo hello; exec sleep 1000")}},
                            .on_line = [](auto&&...) { throw std::runtime_error("full"); }};
  EXPECT_EQ(thrown<std::runtime_error>([&] { supervise(options); }), "full");
  EXPECT_FALSE(has_children());
  options.output = Output::Keep;
  EXPECT_THROW(supervise(options), std::invalid_argument);
}

}  // namespace
