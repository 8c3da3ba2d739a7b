// A running child: its input and output, and the ways to end it.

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

TEST_F(Process, ALineOverTheLimitComesInPieces) {  // Rule 15.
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

TEST_F(Process, NoLineFollowsACancel) {  // Rule 5.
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

TEST_F(Process, AGrandchildHoldingThePipeNeitherDelaysTheEndNorSurvivesIt) {
  start(shell("sleep 1000 & echo $!"));
  loop.run();
  EXPECT_TRUE(status.value().ok());
  EXPECT_TRUE(first_line_names_a_process_that_ends());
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
