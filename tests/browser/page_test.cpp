// The timeline's page, judged by what is inside the browser's viewport.

#include <map>
#include <optional>

#include "tests/browser/browser.hpp"
#include "tests/examples/drawing.hpp"

namespace {

struct Screen {
  int width;
  int height;
};
constexpr Screen phone{390, 664};
constexpr Screen laptop{1280, 720};
constexpr Screen projector{1920, 1080};

// The browser and the drawings are slow to make, so the tests share them.
struct Page : testing::Test {
  static void SetUpTestSuite() { browser.emplace(); }
  static void TearDownTestSuite() { browser.reset(); }

  static void open(const Log& program, Screen screen = laptop, const std::string& scheme = "light",
                   const std::string& address = "") {
    const Drawing& drawing = drawings.try_emplace(program, program).first->second;
    ASSERT_TRUE(drawing.tool.status.ok()) << drawing.tool.err;
    browser->open("file://" + drawing.page + address, screen.width, screen.height, scheme);
  }

  static std::string ask(const std::string& expression) { return browser->ask(expression); }
  static std::string seen(const std::string& selector) { return ask("seen('" + selector + "')"); }
  static void step_to(const std::string& words) { ask("stepTo('" + words + "')"); }

  static inline std::optional<Browser> browser;
  static inline std::map<Log, Drawing> drawings;
};

TEST_F(Page, KeysAndButtonsStepForwardAndBack) {
  open(watched("tour"));
  for (const char* key : {"ArrowLeft", "ArrowRight", "PageDown", "ArrowRight", "ArrowLeft"}) {
    browser->press(key);
  }
  EXPECT_THAT(seen("#where"), StartsWith("Step 3 of"));
  EXPECT_EQ(seen("#ready li"), "#3 read README.md");
  browser->click("one('#back')");
  EXPECT_EQ(seen("#ready li"), "");
  browser->press("End");
  EXPECT_EQ(seen("#sentence"), "The program ends, with exit code 0.");
}

TEST_F(Page, MarksTheAddOfAnEventAndThenItsCallback) {
  open(watched("tour"));
  step_to("“#2 every 200 ms” is woken");
  EXPECT_THAT(seen("#source .adds"), StartsWith("loop.add<IntervalEvent>"));
  EXPECT_EQ(seen("#source .runs"), "");

  step_to("Printed: timer: beat 1");
  EXPECT_THAT(seen("#source .runs"), HasSubstr("self.cancel()"));
  EXPECT_THAT(seen("#source .now"), StartsWith(R"(std::cout << "timer: beat)"));
  EXPECT_THAT(seen("#stack span"), MatchesRegex("callback.tick...pass [0-9]+.run...main.."));
  EXPECT_EQ(seen("#running li"), "#2 every 200 ms");
}

TEST_F(Page, MarksALongAddFromItsFirstLine) {
  open(drawn("slow"));
  step_to("“#2 timer 10 ms” is added");
  EXPECT_THAT(seen("#source .now"), StartsWith("const auto late = loop.add<TimerEvent>"));
  EXPECT_THAT(seen("#source .adds"), testing::EndsWith("|});"));
}

TEST_F(Page, AnOverdueTimerIsLateAndNotStillWaiting) {
  open(drawn("slow"));
  step_to("Printed: after");
  EXPECT_THAT(seen("#waiting li"), MatchesRegex("#2 timer 10 ms [0-9.]+ m?s late"));
}

TEST_F(Page, AllThatMattersIsInViewAtEveryStepOnEveryScreen) {
  for (const Screen screen : {phone, laptop, projector}) {
    for (const Log& program :
         {drawn("crowd"), watched("nested_loops"), drawn("daemon"), drawn("server"),
          drawn("thread"), drawn("odd"), drawn("throw"), drawn("stalls"), drawn("signals"),
          watched("coroutines"), drawn("branches")}) {
      open(program, screen);
      EXPECT_EQ(ask("firstThingOutOfView()"), "") << program.back() << " at " << screen.width;
    }
  }
}

TEST_F(Page, AClickOnABlockedLoopLeadsToTheLineThatHeldIt) {
  for (const Screen screen : {phone, laptop}) {
    open(watched("blocked_loop"), screen);
    step_to("“#2 timer 300 ms” is triggered");
    browser->click("inView(widest('.loop .blocked'))");
    EXPECT_THAT(seen("#sentence"), StartsWith("“#2 timer 300 ms” holds the loop for"));
    EXPECT_THAT(seen("#source .holds"), HasSubstr("sleep_for(420ms)"));
    browser->click("one('#forward')");
    EXPECT_THAT(seen("#sentence"), StartsWith("“#2 timer 300 ms” gives the loop back"));
  }
}

TEST_F(Page, AClickOnAFrozenLoopLeadsToTheRunThatFrozeIt) {
  for (const Screen screen : {phone, laptop}) {
    open(watched("nested_loops"), screen);
    browser->click("inView(one('.loop .frozen'))");
    EXPECT_THAT(seen("#sentence"), HasSubstr("Loop 1 is frozen, because “#1 timer 100 ms” runs"));
    EXPECT_EQ(seen("#source .now"), "inner.run();");
    EXPECT_EQ(seen("#following"), "");
  }
}

TEST_F(Page, HalfALineIsPrintedBeforeTheStallAndTheRestAfterIt) {
  open(drawn("stalls"), projector);
  step_to("inside slow()");
  EXPECT_EQ(seen("#printed button"), "working...");
  EXPECT_THAT(seen("#source .holds"), testing::EndsWith("slow();"));
  EXPECT_THAT(ask("all('#source .holds').map(it => it.textContent)"),
              MatchesRegex(" *::usleep[^,]*, *slow..;"));
  step_to("Printed: done");
  EXPECT_EQ(seen("#printed button"), "working...|done");
  EXPECT_EQ(ask("new Set(all('#printed li:not([hidden])').map(it => it.offsetTop)).size"), "1");
}

TEST_F(Page, AStallIsMarkedAsNearlyAsItIsKnown) {
  open(drawn("stalls"), projector);
  step_to("Printed: napping");
  browser->press("ArrowRight");
  EXPECT_EQ(seen("#source .holds"), "std::this_thread::sleep_for(300ms);");

  step_to("“#3 timer 0 ms” holds");
  EXPECT_THAT(seen("#source .holds"), testing::EndsWith("spin();"));

  // It is seen at one line before and after, and must not be blamed on that line alone.
  for (const char* words : {"Printed: round 1", "Printed: round 2"}) {
    step_to(words);
    browser->press("ArrowRight");
    EXPECT_THAT(seen("#sentence"), HasSubstr("somewhere in lines"));
    EXPECT_THAT(seen("#source .holds"), HasSubstr("::usleep"));
  }
}

TEST_F(Page, ATaskStaysMarkedAtItsCoAwaitWhileOthersRunAndGoesOnFromThere) {
  for (const Screen screen : {phone, laptop}) {
    open(watched("coroutines"), screen);
    step_to("pauses greet()");
    EXPECT_EQ(seen("#source .paused"), "co_await sleep_for(300ms);");
    EXPECT_EQ(ask("tagOf(one('#source .paused'))"), "#1");
    EXPECT_EQ(seen("#marks .paused"), "paused");
    step_to("resumes greet()");
    EXPECT_EQ(seen("#source .now"), "co_await sleep_for(300ms);");
    EXPECT_EQ(seen("#source .paused"), "");
  }
  open(watched("coroutines"), projector);
  step_to("Printed: timer");
  EXPECT_EQ(seen("#source .paused"), "co_await sleep_for(300ms);");
}

TEST_F(Page, OnlyTheCoroutineThatRunsIsOnTheStackAndThoseThatAwaitItArePaused) {
  open(watched("coroutines"));
  step_to("starts ask_a_child()");
  EXPECT_THAT(seen("#stack span"), StartsWith("ask_a_child()|tick()|"));
  EXPECT_EQ(ask("pausedTasks()"), "#1 greet()");
  EXPECT_THAT(seen("#source .paused"), HasSubstr("co_await ask_a_child()"));

  step_to("“#3 run echo” is added by “#1 task greet”");
  EXPECT_THAT(seen("#source .adds"), HasSubstr("co_await run_child(command)"));
  step_to("pauses ask_a_child()");
  EXPECT_EQ(ask("pausedTasks()"), "#1 greet() → ask_a_child() → run_child()");
  EXPECT_THAT(seen("#source .paused"), MatchesRegex(".*run_child.*[|].*ask_a_child.*"));
  EXPECT_THAT(seen("#stack span"), StartsWith("pass "));

  step_to("“#1 task greet” is woken by wake() from “#3 run echo”");
  step_to("resumes greet()");
  EXPECT_EQ(ask("pausedTasks()"), "");
}

TEST_F(Page, BranchesAreListedUnderTheTaskThatAwaitsThem) {
  for (const Screen screen : {phone, projector}) {
    open(drawn("branches"), screen);
    step_to("“#6 task answer_after” pauses");
    EXPECT_EQ(ask("tagOf(one('#source .now'))"), "#5 #6 #4");
    if (screen.width == phone.width) browser->click("saying('#tabs label', 'Paused')");
    EXPECT_EQ(ask("pausedTasks()"),
              "#1 three_ways_to_wait() → all()|"
              " ↳ #3 first_answer() → race()|"
              "  ↳ #5 answer_after() → sleep_for()|"
              "  ↳ #6 answer_after() → sleep_for()|"
              " ↳ #4 answer_after() → sleep_for()");
  }
}

TEST_F(Page, SaysWhichTaskCancelledWhichAndWhereThatWasPaused) {
  open(drawn("branches"), projector);
  step_to(
      "“#5 task answer_after” is cancelled by “#6 task answer_after”, whose end decides the "
      "race()");
  EXPECT_EQ(seen("#source .now"), "co_await sleep_for(delay);");
  EXPECT_EQ(seen(".current .cause"), "cancelled by #6");
  EXPECT_THAT(seen(".current .on-paused"), testing::EndsWith("sleep_for()"));
  EXPECT_THAT(ask("pausedTasks()"), AllOf(HasSubstr("#4"), Not(HasSubstr("#5"))));

  step_to(
      "“#7 task first_answer” is cancelled by “#8 task sleep_for”, whose end decides the within()");
  step_to("“#9 task answer_after” is cancelled along with “#7 task first_answer”");
  step_to("“#1 task three_ways_to_wait” is cancelled by “#2 timer 1 min”");
  EXPECT_EQ(ask("pausedTasks()"), "#1 three_ways_to_wait() → answer_after() → sleep_for()");
  step_to("“#1 task three_ways_to_wait” is cleaned up");
  EXPECT_EQ(ask("pausedTasks()"), "");
}

TEST_F(Page, ABranchThatIsResumedInItsWinnersTickIsShownToMoveOn) {
  open(drawn("branches"), projector);
  step_to("“#6 task answer_after” resumes first_answer()");
  EXPECT_THAT(seen("#sentence"), HasSubstr("for “#3 task first_answer”"));
  EXPECT_THAT(seen("#source .now"), HasSubstr("co_await race("));
  step_to("“#6 task answer_after” returns from tick()");
  EXPECT_THAT(seen("#source .paused"), HasSubstr("co_await Next::again()"));
}

TEST_F(Page, AServersClientIsATaskLikeAnyOther) {
  open(drawn("clients"));
  step_to("pauses echo()");
  EXPECT_THAT(seen("#source .paused.now"), HasSubstr("co_await client.read_line()"));
  EXPECT_THAT(ask("pausedTasks()"), HasSubstr("server() → echo() → read_line()"));
}

TEST_F(Page, ARunWithNoTasksGivesTheirRoomToTheSource) {
  open(watched("tour"));
  EXPECT_EQ(seen("#paused-panel h2"), "");
  EXPECT_GT(std::stod(ask("one('#source-panel').getBoundingClientRect().bottom")), 700);
}

TEST_F(Page, TheEventThatRunsNextStaysInViewInALongQueue) {
  for (const Screen screen : {phone, laptop}) {
    open(watched("many_commands"), screen);
    EXPECT_EQ(ask("firstThingOutOfView(60)"), "") << screen.width;
  }
}

TEST_F(Page, AListSaysHowManyMoreItHas) {
  open(drawn("crowd"), phone);
  step_to("“#16 timer 10 s” is added");
  EXPECT_EQ(ask("badge('#waiting') + all('#waiting li').filter(beginsInView).length"), "16");
  EXPECT_EQ(ask("badge('#ready')"), "0");
}

TEST_F(Page, OnAPhoneNamesAreWholeAndTheSourceHasItsKey) {
  open(drawn("signals"), phone);
  step_to("SIGWINCH” is added");
  EXPECT_THAT(seen(".label"), HasSubstr("watch SIGWINCH"));
  EXPECT_EQ(ask("clipped('button.label')"), "");
  EXPECT_EQ(seen("#marks span"), "its add()|running|stall");
}

TEST_F(Page, FollowingAnEventThatOutlivesTheDrawingLeadsToTheCut) {
  open(drawn("endless"));
  browser->click("saying('.label', '#1 timer 7 d')");
  browser->click("one('#forward')");
  EXPECT_THAT(seen("#sentence"), StartsWith("“#1 timer 7 d” is still waiting. The drawing is cut"));
}

TEST_F(Page, ExplainsAWindDownAndWhatItCutsOff) {
  open(drawn("wind_down"));
  step_to("“#2 wind down” is added");
  EXPECT_EQ(seen("#source .now"), "loop.wind_down(30s);");
  step_to("is not done. It waits for 30 s");
  step_to("“#1 Stubborn” is cut off: the grace is up");
  EXPECT_EQ(seen("#waiting li"), "#1 Stubborn for wake()");
  step_to("“#1 Stubborn” is cancelled by “#2 wind down”");
}

TEST_F(Page, EachTrickOfBadLuckIsAStepAtTheLineThatItHit) {
  const Drawing drawing{drawn("one_read"), "7"};
  browser->open("file://" + drawing.page, laptop.width, laptop.height);
  step_to("Bad luck");
  EXPECT_THAT(seen("#sentence"),
              MatchesRegex(".*a read of descriptor [0-9]+ gave [0-9]+ of 100.*"));
  EXPECT_THAT(seen("#source .now"), StartsWith("::recv("));
  EXPECT_EQ(ask("isInView(one('.trick'))"), "true");
}

TEST_F(Page, OnAPhoneTheTabsShowTheStackAndTheOutput) {
  open(watched("tour"), phone);
  step_to("Printed: timer: beat 1");
  browser->click("saying('#tabs label', 'Call stack')");
  EXPECT_THAT(seen("#stack span"), StartsWith("callback|tick()"));
  browser->click("saying('#tabs label', 'Printed')");
  EXPECT_EQ(seen("#printed .current"), "timer: beat 1");
}

TEST_F(Page, OnAProjectorItUsesTheWidthAndLargeType) {
  open(watched("tour"), projector);
  EXPECT_GT(std::stod(ask("one('#timeline').getBoundingClientRect().right")), 1880);
  for (const std::string text : {"#source code", "#waiting button", ".label:is(button)"}) {
    EXPECT_GE(std::stod(ask("getComputedStyle(one('" + text + "')).fontSize")), 20) << text;
  }
}

TEST_F(Page, AllTextHasEnoughContrastInLightAndDark) {
  for (const char* scheme : {"light", "dark"}) {
    open(drawn("slow"), laptop, scheme);
    for (const char* words :
         {"is added", "inside slow_work()", "Printed: after", "The program ends"}) {
      step_to(words);
      EXPECT_GE(std::stod(ask("lowestContrast()")), 4.5) << scheme << ", " << words;
    }
    open(watched("coroutines"), laptop, scheme);
    step_to("pauses ask_a_child()");
    EXPECT_GE(std::stod(ask("lowestContrast()")), 4.5) << scheme;
    open(drawn("endless"), laptop, scheme);
    EXPECT_GE(std::stod(ask("lowestContrast()")), 4.5) << scheme;
    EXPECT_THAT(seen("#ending"), StartsWith("cut at 1000 steps"));
  }
}

TEST_F(Page, AClickLandsOnItsMarkAndTheViewStaysStill) {
  open(watched("tour"));
  step_to("Printed: child");
  const std::string place = "middleOf(one('.event .trigger'))";
  const std::string before = ask(place);
  browser->click("one('.event .trigger')");
  EXPECT_THAT(seen("#sentence"), StartsWith("“#1 run sh” is triggered"));
  EXPECT_EQ(ask(place), before);
  browser->press("ArrowLeft");
  EXPECT_EQ(ask(place), before);
}

TEST_F(Page, ChoosingAnEventByItsNameFollowsItUntilEscape) {
  open(drawn("crowd"));
  browser->click("saying('.label', '#2 timer')");
  EXPECT_THAT(seen("#following"), HasSubstr("#2 timer"));
  EXPECT_THAT(seen("#sentence"), StartsWith("“#2 timer 14 s” is added"));
  browser->click("one('#forward')");
  EXPECT_THAT(seen("#sentence"), StartsWith("“#2 timer 14 s” is woken"));
  browser->press("Escape");
  browser->press("ArrowLeft");
  EXPECT_THAT(seen("#sentence"), HasSubstr("clock jumps"));
}

TEST_F(Page, ChoosingAnEventByItsLaneFollowsIt) {
  open(watched("tour"));
  browser->click("one('.event text')");
  EXPECT_THAT(seen("#following"), HasSubstr("#1 run sh"));
  browser->press("End");
  EXPECT_THAT(seen("#sentence"), StartsWith("“#1 run sh” is cleaned up"));
}

TEST_F(Page, APrintedLineLeadsBackToItsStep) {
  open(watched("tour"));
  browser->press("End");
  browser->click("saying('#printed button', 'beat 3')");
  EXPECT_EQ(seen("#sentence"), "Printed: timer: beat 3");
  EXPECT_THAT(seen("#printed li"), testing::EndsWith("timer: beat 3"));
}

TEST_F(Page, TheEventsOfTwoLoopsAreToldApart) {
  open(drawn("thread"));
  step_to("Printed: on a thread");
  EXPECT_EQ(seen("#running li"), "#1 timer 0 ms|#1 timer 0 ms of loop 2");
}

TEST_F(Page, TheAddressKeepsTheStep) {
  open(watched("tour"), laptop, "light", "#12");
  EXPECT_THAT(seen("#where"), StartsWith("Step 12 of"));
  browser->press("ArrowRight");
  EXPECT_EQ(ask("addressOnceItIs('#13')"), "#13");
}

TEST_F(Page, SourceNamesAndOutputStayText) {
  open(drawn("odd"), projector);
  step_to("Printed: </script>");
  EXPECT_THAT(seen("#source .now"), HasSubstr("</script><img src=x>{{script}}"));
  EXPECT_THAT(seen("#printed li"), testing::EndsWith(R"(caf\xe9 café \xed\xa0\x80 \x1b[0m)"
                                                     "|</script><img src=x>{{script}}"));
  EXPECT_THAT(seen(".label"), HasSubstr(R"(#3 read <img src=x>'"&\xff)"));
  EXPECT_EQ(ask("document.images.length + performance.getEntriesByType('resource').length"), "0");
}

}  // namespace
