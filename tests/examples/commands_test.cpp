// The examples that run the commands which they are given.

#include "tests/examples/example.hpp"

namespace {

TEST(Pipeline, EndsWhenItsLastCommandHasHadEnough) {
  const ProcessOutput run = run_program(plain("pipeline"));
  EXPECT_TRUE(run.status.ok());
  EXPECT_EQ(run.out, "y\n");
  EXPECT_THAT(lines_of(run.err), UnorderedElementsAre("yes: killed by SIGPIPE",
                                                      "cat: killed by SIGPIPE", "head: exit 0"));
}

TEST(Pipeline, PassesOurInputThroughEachCommandAndItsWordsAsText) {
  Command command = example("pipeline", {"sort", "|", "sed", "s/^/$HOME | /"});
  command.input = "b\na\n";
  EXPECT_EQ(run_program(command).out, "$HOME | a\n$HOME | b\n");
}

TEST(Pipeline, ExitsAsAShellWould) {
  const auto code = [](const Log& words) {
    return run_program(plain("pipeline", words)).status.code;
  };
  EXPECT_EQ(code({"true", "|", "sh", "-c", "exit 3"}), 3);
  EXPECT_EQ(code({"no-such-program", "|", "cat"}), 0);
  EXPECT_EQ(code({"yes", "|", "no-such-program"}), 127);
  EXPECT_EQ(code({"sh", "-c", "kill -9 $$"}), 128 + SIGKILL);
  EXPECT_EQ(code({"true", "|"}), 2);
}

TEST(Pipeline, CtrlCStopsEveryCommand) {
  Running all{example("pipeline", {"sleep", "1000", "|", "sh", "-c", "echo up; exec sleep 1000"})};
  all.await("up\n");
  all.child->send_signal(SIGINT);
  all.loop.run();
  EXPECT_EQ(all.status.code, 128 + SIGTERM);
  EXPECT_THAT(all.output, HasSubstr("sleep: killed by SIGTERM"));
}

TEST(Retry, TriesEachStepUntilItSucceedsWithLongerPauses) {
  const ProcessOutput run =
      run_program(plain("retry", {"600", "echo a$ATTEMPT; test $ATTEMPT = 3", "echo b$ATTEMPT"}));
  EXPECT_TRUE(run.status.ok());
  EXPECT_EQ(run.out, "a1\na2\na3\nb1\n");
  EXPECT_THAT(lines_of(run.err),
              ElementsAre(EndsWith("exit 1; again in 100 ms"), EndsWith("again in 200 ms")));
}

TEST(Retry, TheDeadlineEndsAStepThatHangsOrKeepsFailingAndSkipsTheRest) {
  Running hangs{example("retry", {"1", "sleep 1000", "echo next"})};
  Running fails{example("retry", {"1", "false", "echo next"})};
  for (Running* retry : {&hangs, &fails}) {
    retry->loop.run();
    EXPECT_EQ(retry->status.code, 1);
    EXPECT_THAT(retry->output, AllOf(EndsWith("gave up after 1 s\n"), Not(HasSubstr("next"))));
  }
}

}  // namespace
