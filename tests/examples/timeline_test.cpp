// What the timeline says of a run. How its page looks and works is in tests/browser/.

#include "tests/examples/drawing.hpp"

namespace timeline_test {

// One of the page's steps, each of which is a line of JSON.
struct Step {
  std::string json;

  // The texts or numbers that follow this key. No quote inside a text is written as one.
  Log all(const std::string& key) const {
    const std::string marker = '"' + key + "\":";
    Log values;
    for (auto at = json.find(marker); at != std::string::npos; at = json.find(marker, at + 1)) {
      const std::size_t from = at + marker.size();
      const bool is_text = json[from] == '"';
      const std::size_t begin = is_text ? from + 1 : from;
      values.push_back(
          json.substr(begin, json.find_first_of(is_text ? "\"" : ",}", begin) - begin));
    }
    return values;
  }

  std::string sentence() const { return all("sentence").at(0); }
  std::string state() const { return all("state").at(0); }
  double ms() const { return std::stod(all("time").at(0)); }
  Log stack() const { return all("name"); }
};

struct Story : Drawing {
  explicit Story(const Log& argv) : Drawing(argv) {
    EXPECT_TRUE(tool.status.ok()) << tool.err;
    for (const std::string& line : lines_of(content_of(page))) {
      if (!line.starts_with(R"({"sentence":)")) continue;
      steps.push_back({line});
      sentences.push_back(steps.back().sentence());
    }
  }

  const Step& step(const std::string& words, const std::string& more = "") const {
    for (const Step& it : steps) {
      if (testing::Value(it.sentence(), AllOf(HasSubstr(words), HasSubstr(more)))) return it;
    }
    throw std::runtime_error("no step says " + words + testing::PrintToString(sentences));
  }

  std::vector<Step> steps;
  Log sentences;
};

std::string line_at(const Step& step, const std::string& file = "tests/programs/drawn.cpp") {
  return lines_of(content_of(file)).at(std::stoul(step.all("line").at(0)) - 1);
}

TEST(Timeline, ACallbackInsideTickIsRunningUntilThatTickReturns) {
  const Story story{drawn("slow")};
  const Step& call = story.step("tick() calls your callback");
  EXPECT_EQ(call.state(), "running");
  EXPECT_THAT(call.stack(), ElementsAre("main()", "slow_interval()", "run()", StartsWith("pass "),
                                        "tick()", "callback"));
  EXPECT_EQ(story.step("is cancelled while it runs").state(), "running");
  EXPECT_EQ(story.step("returns from the same tick()").state(), "ready");
  EXPECT_THAT(story.sentences, Each(Not(HasSubstr("“#1 every 1 ms” returns from tick()"))));
  EXPECT_THAT(content_of(story.picture), HasSubstr(">blocked "));
}

TEST(Timeline, ALineHasTheTimeAndThePlaceAtWhichItWasPrinted) {
  const Story story{drawn("slow")};
  const Step& after = story.step("Printed: after");
  EXPECT_GE(after.ms() - story.step("“#2 timer 10 ms” is added").ms(), 300);
  EXPECT_LT(&story.step("Printed: before"), &after);
  EXPECT_EQ(after.stack().back(), "slow_work()");
  EXPECT_THAT(line_at(after), HasSubstr(R"(std::cout << "after)"));
}

TEST(Timeline, SaysHowLateATimerIs) {
  const Story story{drawn("slow")};
  EXPECT_THAT(story.step("“#2 timer 10 ms” is woken").sentence(), HasSubstr("s late"));
}

TEST(Timeline, AVirtualClockJumpsAndDoesNotSleep) {
  const Story story{drawn("virtual")};
  EXPECT_THAT(story.sentences,
              AllOf(Contains(HasSubstr("clock jumps 4 h ahead")),
                    Contains(HasSubstr("clock jumps 20 h ahead")), Each(Not(HasSubstr("kernel"))),
                    Each(Not(HasSubstr("slept")))));
  EXPECT_THAT(content_of(story.picture), AllOf(HasSubstr(">1 d<"), Not(HasSubstr(">asleep"))));
}

TEST(Timeline, ANestedLoopStandsOnTheCallbackThatRunsIt) {
  const Story story{watched("nested_loops")};
  EXPECT_THAT(story.step("of loop 2 is triggered").stack(),
              ElementsAre("main()", "run()", StartsWith("pass "), "trigger()", "callback",
                          "output_of()", "run()", StartsWith("pass "), "trigger()", "callback"));
  EXPECT_EQ(story.step("Printed: answer").stack().size(), 5);
}

TEST(Timeline, AnEventOfYourOwnIsMarkedAtItsTickAndNotAtWhatTheTraceCalls) {
  const Story story{drawn("own")};
  const Step& tick = story.step("the loop calls your Own::tick()");
  EXPECT_THAT(tick.stack(),
              ElementsAre("main()", "own_event()", "step()", "pass 1", "Own::tick()"));
  EXPECT_THAT(line_at(tick), HasSubstr("Next tick() override"));
  EXPECT_THAT(story.sentences, Each(Not(HasSubstr("describe"))));
}

TEST(Timeline, SaysWhereAProgramCrashed) {
  const Step end = Story{drawn("crash")}.steps.back();
  EXPECT_THAT(end.sentence(), HasSubstr("crashed with SIGABRT"));
  EXPECT_THAT(end.all("note"), Contains("#1 timer 0 ms"));
  EXPECT_THAT(line_at(end), HasSubstr("std::abort()"));
}

TEST(Timeline, SaysThatAnUncaughtExceptionEndedTheProgram) {
  const Step end = Story{drawn("throw")}.steps.back();
  EXPECT_THAT(end.sentence(), HasSubstr("“no luck”, so it ends the program"));
  EXPECT_THAT(end.stack().back(), StartsWith("pass "));
}

TEST(Timeline, SaysThatCtrlCEndedASleep) {
  const Step end = Story{drawn("asleep")}.steps.back();
  EXPECT_EQ(end.sentence(), "Ctrl-C ends the program.");
  EXPECT_EQ(end.all("note").back(), "asleep");
}

TEST(Timeline, SaysThatRunWasForgotten) {
  EXPECT_THAT(Story{drawn("no_run")}.sentences,
              AllOf(Contains(HasSubstr("is destroyed before its first pass")),
                    Contains(HasSubstr("call loop.run()"))));
}

TEST(Timeline, SaysThatALongRunIsCutAndHowItEndedLater) {
  const Story story{drawn("endless")};
  EXPECT_THAT(story.tool.err, HasSubstr("press Ctrl-C"));
  EXPECT_THAT(story.sentences.back(),
              AllOf(HasSubstr("cut here, at 1000 steps"), HasSubstr("crashed with SIGABRT")));
}

TEST(Timeline, NoOutputIsTakenForAStepOrSwallowsOne) {
  const Story story{drawn("odd")};
  const Step& unfinished = story.step("Printed: [unfinished");
  EXPECT_EQ(unfinished.sentence(), "Printed: [unfinished");
  EXPECT_LT(&unfinished, &story.step("“#2 timer 0 ms” is added"));
  EXPECT_THAT(story.step("forged").sentence(), StartsWith("Printed: "));
  EXPECT_THAT(content_of(story.picture), Not(HasSubstr(">loop 2")));
}

TEST(Timeline, BytesThatAreNotUtf8AreSpelledOut) {
  const Story story{drawn("odd")};
  const std::string picture = content_of(story.picture);
  EXPECT_THAT(picture, HasSubstr(R"(Printed: caf\xe9 café \xed\xa0\x80 \x1b[0m<)"));
  EXPECT_THAT(picture, AllOf(Not(HasSubstr("\xff")), Not(HasSubstr("<img"))));
}

TEST(Timeline, EachThreadHasItsOwnStack) {
  const Story story{drawn("thread")};
  EXPECT_EQ(story.step("Printed: on a thread").stack().front(), "thread 2");
  EXPECT_THAT(story.step("Printed: joined").stack(),
              ElementsAre("main()", "with_a_thread()", "run()", StartsWith("pass "), "trigger()",
                          "callback"));
}

TEST(Timeline, ChildrensLoopsAreNeitherDrawnNorTraced) {
  const Story story{drawn("children")};
  Log printed = story.sentences;
  std::erase_if(printed, [](const std::string& it) { return !it.starts_with("Printed"); });
  EXPECT_THAT(printed, UnorderedElementsAre("Printed: the fork's loop ran",
                                            "Printed: the command's loop ran"));
  EXPECT_THAT(story.sentences, Each(Not(HasSubstr("timer"))));
}

TEST(Timeline, FindsAServersCallbackThatIsNotInItsAdd) {
  const Story story{drawn("server")};
  const Step& call = story.step("has its turn: tick() calls your callback", "stream");
  EXPECT_THAT(line_at(call), HasSubstr("stream->on_line("));
}

TEST(Timeline, ACoroutineStartsOnceAndIsThenResumedAtEachCoAwait) {
  const Story story{watched("coroutines")};
  const auto moves = testing::ContainsRegex(" (starts|pauses|resumes) [a-z_]+\\(");
  Log lines;
  for (const Step& step : story.steps) {
    if (!testing::Value(step.sentence(), moves)) continue;
    lines.push_back(line_at(step, "examples/coroutines.cpp"));
  }
  EXPECT_THAT(lines, ElementsAre(HasSubstr("Task<> greet()"), HasSubstr("co_await sleep_for"),
                                 HasSubstr("co_await sleep_for"), HasSubstr("> ask_a_child()"),
                                 HasSubstr("co_await run_child"), HasSubstr("co_await run_child"),
                                 HasSubstr("co_await ask_a_child")));
}

TEST(Timeline, MakingOrDestroyingACoroutineIsNotTakenForACall) {
  EXPECT_THAT(
      Story{drawn("clients")}.sentences,
      AllOf(Contains(HasSubstr("starts echo()")).Times(1), Each(Not(HasSubstr("calls your")))));
  EXPECT_THAT(Story{drawn("branches")}.sentences,
              Contains(HasSubstr("calls your")).Times(1));  // The timer's.
}

TEST(Timeline, AChildThatIsCancelledWithItsCoroutineIsNotPutAtTheLastBrace) {
  const Story story{drawn("late_child")};
  EXPECT_THAT(story.step("run sleep” is cancelled").stack().back(), "tick()");
}

TEST(Timeline, AStallInACoroutineIsNotBlamedOnLinesBeforeItsPause) {
  const Story story{drawn("task_stall")};
  const Step& stall = *(&story.step("Printed: after the stall") - 1);
  EXPECT_THAT(stall.sentence(), HasSubstr("somewhere in lines"));
  EXPECT_THAT(line_at(stall), HasSubstr("co_await"));
}

TEST(Timeline, FollowsADaemonIntoTheBackground) {
  const Story story{drawn("daemon")};
  EXPECT_THAT(story.sentences, Contains(HasSubstr("calls your ThreeBeats::execute()")).Times(3));
  EXPECT_EQ(story.sentences.back(), "The program ends, with exit code 1.");  // Its launcher's is 0.
}

TEST(Timeline, WithoutDebugInformationItSaysSoAndShowsTheRest) {
  const TempDir dir;
  const Log program = drawn("slow");
  ASSERT_TRUE(run_program(Command{{"strip", "-o", dir.path("bare"), program[0]}}).status.ok());
  const Story story{{dir.path("bare"), "slow"}};
  EXPECT_THAT(content_of(story.page), HasSubstr("The program has no debug information."));
  EXPECT_THAT(story.sentences, Contains(StartsWith("“#1 every 1 ms” holds the loop for")));
  EXPECT_THAT(story.step("Printed: after").stack(),
              ElementsAre("main()", "run()", StartsWith("pass "), "tick()"));
}

TEST(Timeline, SaysWhyThereIsNothingToDraw) {
  const Drawing no_loop{{"true"}};
  EXPECT_FALSE(no_loop.tool.status.ok());
  EXPECT_THAT(no_loop.tool.err, HasSubstr("made no EventLoop"));
  EXPECT_THAT(Drawing{{"./missing"}}.tool.out, HasSubstr("./missing: No such file"));
}

TEST(Timeline, ThePicturesInTheDocsHaveTheLanesOfARealRun) {
  const auto lanes_in = [](const std::string& path) {
    Log lines = lines_of(content_of(path));
    std::erase_if(lines,
                  [](const std::string& it) { return !it.starts_with("<text class='name"); });
    return lines;
  };
  for (const std::string name : {"tour", "blocked_loop", "nested_loops", "coroutines"}) {
    EXPECT_THAT(lanes_in("examples/timeline/" + name + ".svg"),
                AllOf(Not(IsEmpty()), lanes_in(Drawing{watched(name)}.picture)));
  }
}

}  // namespace timeline_test
