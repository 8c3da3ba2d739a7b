// A supervisor as a pool: starting, stopping, and keeping the workers' output.

#include "tests/support/test.hpp"

namespace {

const Command sleeper{{"sleep", "1000"}};

struct Supervisor : testing::Test {
  void start(SupervisorOptions options) {
    options.output = Output::Keep;
    supervisor = loop.add<SupervisorEvent>(
        std::move(options),
        [this](Result<SupervisorEvent::LastExits> got) { result = std::move(got); });
  }

  void await_output_of(const std::string& name) {
    run_until(loop, [&] { return !supervisor->read_output_of(name).empty(); });
  }

  std::shared_ptr<SupervisorEvent> supervisor;
  Result<SupervisorEvent::LastExits> result = std::system_error(std::error_code{}, "no callback");
  EventLoop loop;
};

TEST_F(Supervisor, WithNoWorkersIsDoneInTheFirstPass) {
  start({});
  loop.step(0s);
  EXPECT_THAT(result.value(), IsEmpty());
}

TEST_F(Supervisor, RefusesARepeatedOrUnusableNameBeforeStartingAnything) {
  EXPECT_THAT(thrown<std::invalid_argument>([&] {
                start({{{"a", sleeper}, {"a", sleeper}}});
              }),
              HasSubstr("two workers are named a"));
  EXPECT_THROW(start({{{"a\n[b", sleeper}}}), std::invalid_argument);
  EXPECT_THROW(start({{{"a", sleeper}, {"b", Command{}}}}), std::invalid_argument);
  EXPECT_FALSE(has_children());
}

TEST_F(Supervisor, StartsWorkersInOrderAndCanBeDrivenByStep) {
  start({{{"z", shell("echo $$")}, {"a", shell("echo $$")}}});
  EXPECT_EQ(supervisor->running(), 2U);
  const std::string in_order_of_birth = content_of("/proc/thread-self/children");
  while (loop.step(0s)) {
  }
  EXPECT_EQ(in_order_of_birth, lines_of(supervisor->read_output_of("z")).at(0) + ' ' +
                                   lines_of(supervisor->read_output_of("a")).at(0) + ' ');
}

TEST_F(Supervisor, StopReadsPartingOutputKillsAfterTheGraceAndReportsEveryStatus) {
  start({.workers = {{"polite", shell("trap 'echo bye; exit' TERM; echo up; while :; do :; done"),
                      Restart::always(0s)},
                     {"deaf", shell("trap '' TERM; echo up; sleep 1000")}},
         .grace = 1h,
         .on_exit = [&](const WorkerExit&) { supervisor->stop(10ms); }});
  await_output_of("polite");
  await_output_of("deaf");
  supervisor->stop();
  loop.run();
  EXPECT_EQ(supervisor->read(), "[polite] bye\n");
  EXPECT_TRUE(result.value().at("polite").ok());
  EXPECT_EQ(result.value().at("deaf").signal, SIGKILL);
}

TEST_F(Supervisor, StopsOnSigintAndSigterm) {
  for (const int signal : {SIGINT, SIGTERM}) {
    start({{{"a", sleeper}}});
    std::raise(signal);
    loop.run();
    EXPECT_EQ(result.value().at("a").signal, SIGTERM);
  }
}

TEST_F(Supervisor, AWorkerThatCannotLaunchStopsTheOthersAndIsTheError) {
  Log exits;
  start({.workers = {{"good", sleeper}, {"bad", Command{{"no-such-tool"}}}, {"later", sleeper}},
         .on_exit = [&](const WorkerExit& exit) { exits.push_back(exit.name); }});
  loop.run();
  EXPECT_STREQ(result.error().what(), "worker bad: run no-such-tool: No such file or directory");
  EXPECT_THAT(exits, ElementsAre("good"));
}

TEST_F(Supervisor, AnExceptionFromOnExitTakesTheWorkersWithIt) {
  start({.workers = {{"a", Command{{"true"}}}, {"b", sleeper}},
         .on_exit = [](const WorkerExit&) { throw std::runtime_error("oops"); }});
  EXPECT_THROW(loop.run(), std::runtime_error);
  loop.run();
  EXPECT_FALSE(has_children());
}

TEST_F(Supervisor, KeptOutputSurvivesRestartsAndTheSameOptionsStartAfresh) {
  Command command = shell("printf \"$WORD\"; pwd >&2; exit 1");
  command.directory = "/";
  command.env = {{"WORD", "hi"}};
  const SupervisorOptions twice{
      {{"a", command, Restart::backoff({.first = 0s, .max_restarts = 1})}}};
  start(twice);
  loop.run();
  EXPECT_EQ(supervisor->read(), "[a] hi\n[a] hi\n");
  EXPECT_EQ(supervisor->read_error_of("a"), "/\n/\n");
  EXPECT_EQ(supervisor->read() + supervisor->read_error(), "");
  start(twice);
  loop.run();
  EXPECT_EQ(supervisor->read_output_of("a"), "hihi");
  EXPECT_EQ(supervisor->read_error(), "[a] /\n[a] /\n");
}

TEST_F(Supervisor, ReadLeavesAnUnfinishedLine) {
  start({{{"a", shell(R"(printf 'one\nname? '; sleep 1000)")}}});
  std::string text;
  run_until(loop, [&] { return !(text += supervisor->read()).empty(); });
  EXPECT_EQ(text, "[a] one\n");
  EXPECT_EQ(supervisor->read_output_of("a"), "name? ");
}

TEST_F(Supervisor, ReadingWhatIsNotThereSaysWhy) {
  start({});
  EXPECT_THAT(thrown<std::invalid_argument>([&] { supervisor->read_output_of("x"); }),
              HasSubstr("no worker is named x"));
  EXPECT_THAT(
      thrown<std::logic_error>([&] { loop.add<SupervisorEvent>(SupervisorOptions{})->read(); }),
      HasSubstr("Output::Keep"));
  loop.run();
}

}  // namespace
