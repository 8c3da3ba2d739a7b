// A running child: its input and output, and the ways to end it.

#include <sys/mman.h>
#include <sys/syscall.h>

#include "tests/support/test.hpp"

namespace {

struct Process : testing::Test {
  // Collects its lines in `lines`, and its status in `status`.
  std::shared_ptr<ProcessEvent> start(const Program& program) {
    auto child = loop.add<ProcessEvent>(
        program, [this](const Result<ProcessOutput>& result) { status = result.value().status; });
    child->on_line([this](Stream stream, std::string_view line) {
      lines.push_back((stream == Stream::Err ? "err: " : "") + std::string{line});
    });
    return child;
  }

  std::shared_ptr<ProcessEvent> start_and_await_a_line(const std::string& script) {
    auto child = start(shell(script));
    run_until(loop, [&] { return !lines.empty(); });
    return child;
  }

  bool first_line_names_a_process_that_ends() {
    return eventually([&] { return !is_alive(std::stoi(lines.at(0))); });
  }

  Log lines;
  std::optional<ExitStatus> status;
  EventLoop loop;
};

TEST_F(Process, AllOutputArrivesBeforeTheCallback) {
  int complete = 0;
  for (int i = 0; i < 50; ++i) {
    loop.add<ProcessEvent>(shell("head -c 200000 /dev/zero >&2; head -c 200000 /dev/zero"),
                           [&](Result<ProcessOutput> child) {
                             EXPECT_EQ(child.value().out.size() + child.value().err.size(),
                                       400000U);
                             ++complete;
                           });
  }
  loop.run();
  EXPECT_EQ(complete, 50);
}

TEST_F(Process, InputLargerThanAPipeDoesNotDeadlock) {
  const std::string bytes = random_bytes(3'000'000);
  EXPECT_TRUE(run_program(Command{.argv = {"cat"}, .input = bytes}).out == bytes);
}

TEST_F(Process, AChildThatDoesNotReadItsInputDoesNotKillUs) {
  Command command = shell("exec <&-; sleep 0.02");
  command.input = std::string(1'000'000, 'x');
  EXPECT_TRUE(run_program(command).status.ok());
}

TEST_F(Process, StreamsLinesWithTheLastFragment) {
  start(shell(R"(printf 'a\r\n\nb'; printf c >&2)"));
  loop.run();
  EXPECT_THAT(lines, ElementsAre("a", "", "b", "err: c"));
}

TEST_F(Process, ALineOverTheLimitComesInPieces) {
  std::vector<std::size_t> sizes;
  loop.add<ProcessEvent>(Command{{"head", "-c", "100000000", "/dev/zero"}})
      ->on_line([&](Stream, std::string_view line) { sizes.push_back(line.size()); });
  loop.run();
  EXPECT_THAT(sizes, ElementsAre(64 << 20, 100'000'000 - (64 << 20)));
}

TEST_F(Process, HoldsAConversation) {
  const Command cat{.argv = {"cat"}, .input = "one\n", .keep_input_open = true};
  const auto first = start(cat);
  const auto second = loop.add<ProcessEvent>(cat);  // It must not hold the first one's input open.
  run_until(loop, [&] { return lines.size() == 1; });
  first->write("two\n");
  first->close_input();
  EXPECT_THAT(thrown<std::logic_error>([&] { first->write("x"); }), HasSubstr("keep_input_open"));
  run_until(loop, [&] { return status.has_value(); });
  EXPECT_THAT(lines, ElementsAre("one", "two"));
  EXPECT_TRUE(second->running());
}

TEST_F(Process, InputCanBePacedByOnDrain) {
  const auto child = start(Command{.argv = {"wc", "-c"}, .input = "x", .keep_input_open = true});
  int drains = 0;
  child->on_drain([&] {
    EXPECT_EQ(child->unsent(), 0U);
    if (++drains > 10) return child->close_input();
    child->write(std::string(200'000, 'x'));
    EXPECT_EQ(child->unsent(), 200'000U);
  });
  loop.run();
  EXPECT_THAT(lines, ElementsAre("2000001"));
  EXPECT_EQ(drains, 11);
}

TEST_F(Process, InputThatTheChildRefusesStaysUnsent) {
  Command command = shell("exec <&-; echo closed; sleep 1000");
  command.keep_input_open = true;
  const auto child = start(command);
  child->on_drain([] { ADD_FAILURE(); });
  run_until(loop, [&] { return !lines.empty(); });
  child->write("one");
  loop.step(0s);
  child->write("two");
  child->stop();
  loop.run();
  EXPECT_EQ(child->unsent(), 6U);
}

TEST_F(Process, InputOverTheLimitIsAnErrorThatNamesTheWayOut) {
  const std::size_t size = (std::size_t{1} << 30U) + 1;
  void* const zeros = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  loop.add<ProcessEvent>(Command{.argv = {"sleep", "1000"}, .keep_input_open = true})
      ->write({static_cast<const char*>(zeros), size});
  ::munmap(zeros, size);
  EXPECT_THAT(thrown<std::system_error>([&] { loop.run(); }),
              AllOf(HasSubstr("1 GiB"), HasSubstr("on_drain")));
  EXPECT_FALSE(has_children());
}

TEST_F(Process, LargeOutputComesWholeAndInOrder) {
  const std::string bytes = random_bytes(14'000'000);
  EXPECT_TRUE(run_program(Command{.argv = {"cat"}, .input = bytes}).out == bytes);
}

void nest_loops(int depth, int& deepest) {
  deepest = depth;
  if (depth == 130) return;
  EventLoop inner;
  inner.add<ProcessEvent>(Command{{"echo"}})->on_line([&](Stream, std::string_view) {
    nest_loops(depth + 1, deepest);
  });
  inner.run();
}

TEST_F(Process, LoopsNestDeeplyFromOnLine) {
  int deepest = 0;
  nest_loops(0, deepest);
  EXPECT_EQ(deepest, 130);
}

TEST_F(Process, NoLineFollowsACancel) {
  const auto child = loop.add<ProcessEvent>(Command{{"yes"}}, [](const auto&) { ADD_FAILURE(); });
  child->on_line([&](Stream, std::string_view line) {
    lines.emplace_back(line);
    child->cancel();
  });
  EXPECT_THROW(child->on_line([](Stream, std::string_view) {}), std::logic_error);
  loop.run();
  EXPECT_THAT(lines, ElementsAre("y"));
}

TEST_F(Process, AChildThatClosesItsOutputDoesNotMakeTheLoopSpin) {
  start(shell("exec >&- 2>&-; sleep 0.1"));
  int passes = 1;
  while (loop.step()) ++passes;
  EXPECT_LE(passes, 3);  // One for each pipe, and one for the exit.
}

TEST_F(Process, AHelperMayFinishTheOutputAfterTheChildHasExited) {
  Command command = shell("(sleep 0.1; echo the reason) & echo begin; exit 1");
  command.linger = 1h;
  const ProcessOutput child = run_program(command);
  EXPECT_EQ(child.out, "begin\nthe reason\n");
  EXPECT_EQ(child.status.code, 1);
  EXPECT_FALSE(child.cut_short);
}

TEST_F(Process, AHelperThatOutstaysTheLingerIsStoppedAndThenKilled) {
  EventLoop fast{Time::Virtual};
  ProcessOutput output;
  const auto child = fast.add<ProcessEvent>(shell("trap '' TERM; sleep 1000 & echo $!"),
                                            [&](const auto& result) { output = result.value(); });
  fast.run();
  EXPECT_EQ(elapsed(fast), 5s + 5s);
  EXPECT_TRUE(output.status.ok());
  EXPECT_TRUE(output.cut_short);
  EXPECT_TRUE(eventually([&] { return !is_alive(std::stoi(output.out)); }));
}

TEST_F(Process, WithNoLingerUnreadOutputIsNotTakenForAHelper) {
  const ProcessOutput child =
      run_program(Command{.argv = {"head", "-c", "1000000", "/dev/zero"}, .linger = 0s});
  EXPECT_EQ(child.out.size(), 1'000'000U);
  EXPECT_FALSE(child.cut_short);
}

TEST_F(Process, TheLingerDoesNotRunOutWhileAHelperIsWaitingForUs) {
  Command command = shell("head -c 1000000 /dev/zero &");
  command.linger = 1s;
  EventLoop fast{Time::Virtual};
  const auto child = fast.add<ProcessEvent>(command);
  child->pause_output(true);
  ASSERT_TRUE(eventually([&] { return !is_alive(child->pid()); }));
  while (elapsed(fast) < 2s) fast.step();
  child->pause_output(false);
  fast.step(0s);
  EXPECT_FALSE(child->stopping());
}

TEST_F(Process, AHelperThatHoldsNoneOfOurPipesIsWaitedForToo) {
  const TempDir dir;
  const std::string log = dir.path("log");
  EXPECT_FALSE(run_program(shell("(sleep 0.1; echo late) >" + log + " 2>&1 &")).cut_short);
  EXPECT_EQ(content_of(log), "late\n");

  Command stays = shell("sleep 1000 >/dev/null 2>&1 & echo $!");
  stays.linger = 10ms;
  const ProcessOutput child = run_program(stays);
  EXPECT_TRUE(child.cut_short);
  EXPECT_FALSE(is_alive(std::stoi(child.out)));
}

TEST_F(Process, AServerWhoseOutputGoesElsewhereGetsItsGrace) {
  const TempDir dir;
  const std::string log = dir.path("log");
  const auto child = start(
      shell("(trap 'sleep 0.1; echo saved; exit' TERM; echo up; while :; do sleep 0.01; done) >" +
            log + " 2>&1; true"));
  run_until(loop, [&] { return !content_of(log).empty(); });
  child->stop(1h);
  loop.run();
  EXPECT_THAT(content_of(log), HasSubstr("saved"));
}

TEST_F(Process, WhatAPausedChildLeavesInItsPipeArrivesAtItsEnd) {
  start(shell("echo last"))->pause_output(true);
  loop.run();
  EXPECT_THAT(lines, ElementsAre("last"));
}

TEST_F(Process, CancelKillsTheWholeGroup) {
  start_and_await_a_line("trap '' TERM; sleep 1000 & echo $!; wait")->cancel();
  loop.run();
  EXPECT_FALSE(status);
  EXPECT_TRUE(first_line_names_a_process_that_ends());
}

TEST_F(Process, TheGroupEndsEvenWhenOurProcessIsKilled) {
  start(Fork{[] {
    EventLoop inner;
    inner.add<ProcessEvent>(shell("sleep 1000 & echo $!; wait"))
        ->on_line([](Stream, std::string_view pid) {
          add<ProcessEvent>(Fork{[] { ::pause(); }});  // It must not keep the lifeline open.
          std::cout << pid << '\n';
          std::raise(SIGKILL);
        });
    inner.run();
  }});
  loop.run();
  EXPECT_EQ(status.value().signal, SIGKILL);
  EXPECT_TRUE(first_line_names_a_process_that_ends());
}

TEST_F(Process, StopSendsTermEvenToAStoppedChild) {
  const auto child = start(Command{{"sleep", "1000"}});
  child->send_signal(SIGSTOP);
  child->stop(1h);
  loop.run();
  EXPECT_EQ(status.value().signal, SIGTERM);
}

TEST_F(Process, StopKillsAfterTheGraceWhichASecondCallCanOnlyShorten) {
  const auto child = start_and_await_a_line("trap '' TERM; echo ready; sleep 1000");
  child->stop(1h);
  child->stop(10ms);
  child->stop(1h);
  loop.run();
  EXPECT_EQ(status.value().signal, SIGKILL);
}

TEST_F(Process, StopWaitsForTheRealServerWhenItsWrapperDiesFirst) {
  start_and_await_a_line(
      "(trap 'sleep 0.05; echo bye; exit' TERM; echo ready; while :; do sleep 0.01; done) 2>&- & "
      "wait")
      ->stop(1h);
  loop.run();
  EXPECT_THAT(lines, ElementsAre("ready", "bye"));
}

TEST_F(Process, StopAfterStopsItAtThatTimeAndSaysSo) {
  EventLoop fast{Time::Virtual};
  ProcessOutput output;
  const auto child = fast.add<ProcessEvent>(Command{{"sleep", "1000"}},
                                            [&](const auto& result) { output = result.value(); });
  child->stop_after(1s);
  child->stop_after(30s);
  while (!child->stopping()) fast.step();
  EXPECT_EQ(elapsed(fast), 30s);
  fast.run();
  EXPECT_TRUE(output.timed_out);
  EXPECT_EQ(output.status.signal, SIGTERM);
}

TEST_F(Process, AChildThatEndedInTimeHasNotTimedOutHoweverLateWeLook) {
  bool timed_out = true;
  const auto child = loop.add<ProcessEvent>(
      Command{{"true"}}, [&](const auto& result) { timed_out = result.value().timed_out; });
  ASSERT_TRUE(eventually([&] { return !is_alive(child->pid()); }));
  child->stop_after(0s);
  loop.run();
  EXPECT_FALSE(timed_out);
}

TEST_F(Process, WindingDownStopsItAndKeepsItsLastWords) {
  start_and_await_a_line("trap 'echo bye; exit' TERM; echo up; while :; do :; done");
  loop.wind_down();
  loop.run();
  EXPECT_THAT(lines, ElementsAre("up", "bye"));
}

TEST_F(Process, AChildThatWeMayNotKillIsAnErrorAndNoEndlessWait) {
  isolated([] {
    EventLoop own;
    const auto child = own.add<ProcessEvent>(Command{{"sleep", "1000"}});
    break_system_call(SYS_kill, EPERM);
    child->stop(0s);
    EXPECT_EQ(thrown<std::system_error>([&] { own.run(); }),
              "run sleep: kill: Operation not permitted");
  });
}

TEST_F(Process, AfterTheEndThereIsNoPidAndNothingToSignal) {
  const auto child = start(shell("echo $$"));
  const pid_t pid = child->pid();
  EXPECT_THROW(child->send_signal(-1), std::invalid_argument);
  loop.run();
  EXPECT_THAT(lines, ElementsAre(std::to_string(pid)));
  EXPECT_THROW(child->pid(), std::logic_error);
  child->send_signal(SIGKILL);
  child->stop();
}

}  // namespace
