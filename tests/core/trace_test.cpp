// What EVENTLOOP_TRACE=1 prints.

#include "tests/support/test.hpp"

namespace {

Log trace_of(const std::function<void()>& program, const char* setting = "1") {
  return lines_of(isolated([&] {
                    ::setenv("EVENTLOOP_TRACE", setting, 1);
                    program();
                  }).err);
}

void one_timer() {
  EventLoop loop{Time::Virtual};
  loop.add<TimerEvent>(100ms, [] {});
  loop.run();
}

TEST(Trace, NarratesEachStepInColumns) {
  EXPECT_THAT(
      trace_of(one_timer),
      ElementsAre("    0.000 ms | loop 1     | pass 0    | #1 timer 100 ms          | added, waits "
                  "for 100 ms",
                  "  100.000 ms | loop 1     | pass 1    |                          | slept 100 "
                  "ms, woken by a deadline",
                  "  100.000 ms | loop 1     | pass 1    | #1 timer 100 ms          | woken by its "
                  "deadline",
                  "  100.000 ms | loop 1     | pass 1    | #1 timer 100 ms          | tick",
                  "  100.000 ms | loop 1     | pass 1    | #1 timer 100 ms          | ticked, done",
                  "  100.000 ms | loop 1     | pass 1    | #1 timer 100 ms          | trigger",
                  "  100.000 ms | loop 1     | pass 1    | #1 timer 100 ms          | cleanup"));
}

TEST(Trace, GivesLongTimesInMinutesHoursAndDays) {
  EventLoop loop{Time::Virtual};
  for (const Duration delay :
       std::vector<Duration>{250us, 59'999ms, 59'999'900us, 90'500ms, 90min, 7 * 24h, 24h + 1s}) {
    loop.add<TimerEvent>(delay, [] {});
  }
  EXPECT_THAT(loop.pending(),
              ElementsAre("timer 0.25 ms", "timer 59.999 s", "timer 1 min", "timer 1 min 30.5 s",
                          "timer 1 h 30 min", "timer 7 d", "timer 1 d 1 s"));
  loop.run();
}

TEST(Trace, IsOffForZero) { EXPECT_THAT(trace_of(one_timer, "0"), IsEmpty()); }

TEST(Trace, IsOffInAProgramThatHasOnlyTheTimelinesSetting) {
  EXPECT_THAT(trace_of(one_timer, "timeline"), IsEmpty());
}

TEST(Trace, EndsWithTheEventWhoseTickNeverReturns) {
  const Log trace = trace_of([] {
    EventLoop loop;
    loop.add<TimerEvent>(1h, [] {});
    loop.add<Probe>(Steps{.tick = [](Event&) -> Next { ::_exit(0); }});
    loop.add<TimerEvent>(2h, [] {});
    loop.run();
  });
  EXPECT_THAT(trace.back(), MatchesRegex(".*#2 Probe *\\| tick"));
}

TEST(Trace, CallsADescriptorByItsName) {
  const Log trace = trace_of([] {
    Pipe pipe = make_pipe();
    pipe.read_end.set_name("its orders");
    pipe.write_end.set_name("its outbox");
    EventLoop loop;
    loop.add<Probe>(always(
        [&] { return Next::when_readable(pipe.read_end) | Next::when_writable(pipe.write_end); }));
  });
  EXPECT_THAT(trace, Contains(HasSubstr("waits for its orders or room in its outbox")));
}

TEST(Trace, IndentsANestedLoop) {
  const Log trace = trace_of([] { EventLoop{}.run([] { add<TimerEvent>(0s, one_timer); }); });
  EXPECT_THAT(trace, AllOf(Contains(HasSubstr("| loop 1 ")), Contains(HasSubstr("|   loop 2 "))));
}

TEST(Trace, SaysWhatAnEventWaitsForAndWhatWokeIt) {
  const Log trace = trace_of([] {
    EventLoop loop{Time::Virtual};
    Pipe pipe = make_pipe();
    const auto reader = loop.add<Probe>(
        always([&] { return Next::when_readable(pipe.read_end) | Next::at(loop.now() + 2s); }));
    loop.add<Probe>(always(Next::when_woken))->wake();
    loop.step();
    put(pipe.write_end, "x");
    loop.step();
    reader->cancel();
  });
  for (const char* line :
       {".*#1 .*ticked, waits for fd [0-9]+ readable or 2 s", ".*#2 .*added, waits for wake\\(\\)",
        ".*#2 .*woken by wake\\(\\)", ".*slept 0 ms, woken by a descriptor", ".*#1 .*cancelled"}) {
    EXPECT_THAT(trace, Contains(MatchesRegex(line)));
  }
}

TEST(Trace, PointsOutACallbackThatHoldsTheLoop) {
  const Log trace = trace_of([] {
    EventLoop{}.run([] { add<TimerEvent>(0s, [] { std::this_thread::sleep_for(60ms); }); });
  });
  EXPECT_THAT(trace, Contains(HasSubstr("held the loop for")));
}

TEST(Trace, KeepsNamesAndMessagesOnOneLine) {
  const Log trace = trace_of([] {
    EventLoop loop;
    loop.add<ReadFileEvent>("a | b\nc", [](Result<std::string> text) { text.value(); });
    EXPECT_THROW(loop.run(), std::system_error);
  });
  EXPECT_THAT(trace, Each(HasSubstr(R"(#1 read a \x7c b\x0ac)")));
  EXPECT_THAT(trace, Contains(HasSubstr(R"(threw: open a | b\x0ac: No such file)")));
}

}  // namespace
