// tests/check-docs replays the tutorial's sessions as scripts. At a prompt, gdb works differently.

#include "tests/examples/example.hpp"

namespace {

using testing::ContainsRegex;

// What gdb has answered to each of the commands.
Log debug(const std::string& name, const Log& commands) {
  Command gdb{.argv = {"make", "debug", "EXAMPLE=" + name, "GDB_FLAGS=-nx"},
              .env = {{"MAKEFLAGS", ""}, {"FLAVOUR", "debug"}}};
  for (const std::string& command : commands) gdb.input += command + '\n';
  const ProcessOutput session = run_program(gdb);
  EXPECT_THAT(session.out + session.err,
              AllOf(Not(HasSubstr("/c++/")), Not(HasSubstr("Python Exception"))));
  Log answers;
  const std::string prompt = "(gdb) ";
  for (std::size_t at = session.out.find(prompt); answers.size() < commands.size();) {
    const std::size_t first = at + prompt.size();
    at = session.out.find(prompt, first);
    answers.push_back(session.out.substr(first, at - first));
  }
  return answers;
}

TEST(Debugger, AtThePromptStepEntersTheCallbackAndNextLeavesIt) {
  const Log answers =
      debug("hello", {"break eventloop::TimerEvent::trigger", "continue", "step", "next", "next"});
  EXPECT_THAT(answers[2], ContainsRegex("operator\\(\\).*hello.cpp.*ring"));
  EXPECT_THAT(answers[4], HasSubstr("TimerEvent::trigger"));
}

TEST(Debugger, StepGoesFromATasksTickIntoItsCoroutineAndBackAfterACoAwait) {
  const Log answers = debug("coroutines", {"break eventloop::TaskEvent::tick", "continue",  //
                                           "step", "step", "step", "step", "continue",      //
                                           "step", "step", "step", "step", "step"});
  EXPECT_THAT(answers[2], HasSubstr("handle.resume()"));
  EXPECT_THAT(answers[3], ContainsRegex("greet.*coroutines.cpp.*going to sleep"));
  EXPECT_THAT(answers[4], HasSubstr("co_await sleep_for"));
  EXPECT_THAT(answers[5], HasSubstr("TaskEvent::tick"));
  // g++ goes on from the line after the co_await, and clang from that line itself.
  EXPECT_THAT(answers[8] + answers[9], ContainsRegex("greet.*coroutines.cpp.*awake"));
  EXPECT_THAT(answers[10] + answers[11], ContainsRegex("ask_a_child.*const Command"));
}

TEST(Debugger, PendingSaysWhatEachTaskAndBranchWaitsFor) {
  const Log answers =
      debug("retry", {"break eventloop::ProcessEvent::tick", "continue", "pending"});
  EXPECT_THAT(lines_of(answers[2]),
              ElementsAre(MatchesRegex("#1 task run_in_time > within .examples/retry.cpp:.*wake.."),
                          HasSubstr("task run_in_order > run_until_it_succeeds > run_child (ex"),
                          "#3 task sleep_for: waits for a deadline", "#4 ProcessEvent: running"));
}

TEST(Debugger, AnErrorFromACoAwaitStopsOnceAndNamesItsLine) {
  const Log answers = debug("retry", {"set environment PATH /nowhere", "run", "continue"});
  EXPECT_THAT(answers[1], ContainsRegex("run_until_it_succeeds.*retry.cpp.*co_await on line"));
  EXPECT_THAT(answers[2], ContainsRegex("run_in_order.*co_await on line"));
}

}  // namespace
