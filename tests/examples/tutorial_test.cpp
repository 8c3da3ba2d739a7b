// The programs of the tutorial's later chapters. tests/check-docs compares what the page shows.

#include "tests/examples/example.hpp"

namespace {

TEST(Tutorial, EachCallbackKeepsWhatItCaptured) {
  EXPECT_EQ(run_program(example("captures")).out,
            "lap 1, 2 to go\nlap 2, 1 to go\nlap 3, 0 to go\nbeat 1\nbeat 2\n");
}

TEST(Tutorial, AChildByHandGivesItsOutputAndThenItsStatus) {
  EXPECT_EQ(run_program(example("tutorial/child_by_hand")).out, "hello\nexit 3\n");
}

TEST(Tutorial, ASignalsCallbackWaitsForItsTurnAndWindingDownStopsTheChild) {
  const ProcessOutput run = run_program(example("tutorial/signals"));
  EXPECT_TRUE(run.status.ok()) << run.status;
  EXPECT_EQ(run.out, "the signal has come\nwinding down\nthe child: killed by SIGTERM\n");
}

TEST(Tutorial, ABlockingServerAnswersItsSecondClientOnlyAfterTheFirstHasLeft) {
  const ProcessOutput run = run_program(example("tutorial/blocking_server"));
  EXPECT_TRUE(run.status.ok()) << run.status;
  EXPECT_THAT(run.out, HasSubstr("whole second\nAda leaves\nBob hears \"hi\\n\"\n"));
}

TEST(Tutorial, ServersOnTheLoopJoinSplitLinesAndHoldBackAFlood) {
  for (const char* name : {"tutorial/line_server", "tutorial/stream_server"}) {
    const ProcessOutput run = run_program(example(name));
    EXPECT_TRUE(run.status.ok()) << name << ": " << run.status;
    EXPECT_THAT(run.out, AllOf(HasSubstr("held up\nBob sends \"hi\\n\"\nBob hears \"hi\\n\"\n"),
                               HasSubstr("Ada hears \"hello\\n\"\n"), HasSubstr(" kB back\n")));
  }
}

TEST(Tutorial, TheBugsShowTheirSymptoms) {
  EXPECT_EQ(run_program(example("tutorial/bug_hot")).out, "ready\n");
  EXPECT_THAT(run_program(example("tutorial/bug_frozen")).out, testing::StartsWith("42\n"));
  EXPECT_THAT(run_program(example("tutorial/bug_garbled")).out, HasSubstr("the player has left\n"));
  EXPECT_THAT(run_program(example("tutorial/bug_dies")).err, HasSubstr("stoi"));
  EXPECT_THAT(run_program(example("tutorial/bug_lucky")).out, HasSubstr("ordered: 2"));
  Running lingers{example("tutorial/bug_lingers")};
  lingers.await("No such file or directory\n");
  EXPECT_TRUE(lingers.child->running());
}

TEST(Tutorial, CallbacksAndACoroutinePrintTheSame) {
  const std::string with_callbacks = run_program(example("tutorial/callbacks")).out;
  EXPECT_THAT(with_callbacks, testing::EndsWith("the child says hello\n"));
  EXPECT_EQ(with_callbacks, run_program(example("coroutines")).out);
}

TEST(Tutorial, TheShortSupervisorGivesUpAfterThreeRestarts) {
  const std::string run = "connecting\nexit 1\n";
  EXPECT_EQ(run_program(example("tutorial/supervise")).out, run + run + run + run);
}

TEST(Tutorial, TheLoserOfARaceIsGoneBeforeTheResultIsUsed) {
  const ProcessOutput run = run_program(example("tutorial/racing"));
  EXPECT_TRUE(run.status.ok()) << run.status;
  EXPECT_THAT(run.out, testing::EndsWith("porridge off the heat\nrace: toast\nwithin: too late\n"));
}

TEST(Tutorial, ABadLengthEndsOneConnectionAndASplitMessageIsJoined) {
  const ProcessOutput run = run_program(example("tutorial/framing"));
  EXPECT_THAT(run.err, HasSubstr("a length must be a number from 0 to 1000"));
  EXPECT_THAT(run.out, HasSubstr("Bob has been cut off\n"));
  EXPECT_THAT(run.out, testing::EndsWith("Ada hears \"got 9 bytes\\n\"\n"));
}

TEST(Talk, SendsAllOfItsInputAndPrintsAllOfTheAnswer) {
  EventLoop loop;
  const auto server = loop.add<ListenEvent>(Address{}, [](Fd socket) {
    const auto stream = add<StreamEvent>(std::move(socket));
    stream->on_bytes([stream](std::string_view bytes) { stream->write(bytes); });
  });
  Command talk = example("talk", {std::to_string(server->address().port)});
  talk.input = std::string(3'000'000, 'z') + "\r\nno last newline";
  loop.add<ProcessEvent>(talk, [&](Result<ProcessOutput> run) {
    EXPECT_TRUE(run.value().status.ok()) << run.value().status << run.value().err;
    EXPECT_TRUE(run.value().out == talk.input) << run.value().out.size() << " bytes came back";
    server->cancel();
  });
  loop.run();
}

TEST(Talk, SaysWhatIsWrongWithItsArgument) {
  EXPECT_THAT(run_program(example("talk")).err, HasSubstr("usage: talk PORT"));
  EXPECT_THAT(run_program(example("talk", {"http"})).err, HasSubstr("http is no port"));
}

}  // namespace
