// A supervisor passing its workers' lines on, to readers that are quick, stalled or gone.

#include <sys/wait.h>

#include <iostream>

#include "tests/support/test.hpp"

namespace {

void supervise(const SupervisorOptions& options) {
  EventLoop loop;
  loop.add<SupervisorEvent>(options);
  loop.run();
}

TEST(Forwarding, GivesWholeLinesThatAreNeverMixed) {
  const ProcessOutput output = isolated([] {
    supervise({{{"a", shell("yes aaaaaaa | head -n 30000; printf end")},
                {"b", shell("yes bbbbbbbbbbbb | head -n 30000; echo oh >&2")}}});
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

TEST(Forwarding, ToAReaderThatHasGoneDoesNotKillUs) {
  const ProcessOutput output = isolated([] {
    ::dup2(make_pipe().write_end.get(), STDOUT_FILENO);
    supervise({{{"a", shell("echo out; echo err >&2")}}});
  });
  EXPECT_EQ(output.err, "[a] err\n");
}

TEST(Forwarding, ToAClosedStdoutDoesNotHang) {
  isolated([] {
    ::close(STDOUT_FILENO);
    supervise({{{"a", Command{{"seq", "300000"}}}}});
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
    loop.run();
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
    loop.run();
    std::cerr << 50000 * 10 - detail::read_what_is_there(pipe.read_end).size();
  });
  const Log lines = lines_of(output.err);
  ASSERT_THAT(lines, SizeIs(3));
  EXPECT_EQ(lines[0], "[a] last words");
  EXPECT_EQ(lines[1], "[supervisor] stopped with " + lines[2] + " bytes that stdout did not take");
}

TEST(Forwarding, IsNotRepeatedByAForkedChildThatDestroysTheLoop) {
  const ProcessOutput output = isolated([] {
    const Fd real_stdout{::dup(STDOUT_FILENO)};
    const Pipe stalled = make_pipe();
    ::dup2(stalled.write_end.get(), STDOUT_FILENO);
    auto loop = std::make_unique<EventLoop>();
    const auto supervisor =
        loop->add<SupervisorEvent>(SupervisorOptions{{{"a", Command{{"seq", "50000"}}}}});
    run_until(*loop, [&] { return supervisor->running() == 0; });
    ::dup2(real_stdout.get(), STDOUT_FILENO);
    const pid_t child = ::fork();
    if (child > 0) ::waitpid(child, nullptr, 0);
    loop.reset();
  });
  EXPECT_THAT(lines_of(output.out), Contains("[a] 50000").Times(1));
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
