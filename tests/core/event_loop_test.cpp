// Passes, quitting, nesting and virtual time. The rule numbers are those of eventloop/README.md.

#include <ctime>
#include <iostream>

#include "tests/support/test.hpp"

namespace {

TEST(Pass, TicksEventsInTheOrderWokenAndFinishesEachAtOnce) {
  EventLoop loop;
  Log log;
  const auto sleeper = [&](const std::string& name) {
    return loop.add<Probe>(Steps{.start = [](Event&) { return Next::when_woken(); },
                                 .trigger = [&log, name] { log.push_back("trigger " + name); },
                                 .cleanup = [&log, name] { log.push_back("cleanup " + name); }});
  };
  const auto a = sleeper("a");
  sleeper("b")->wake();
  a->wake();
  EXPECT_FALSE(loop.step());
  EXPECT_THAT(log, ElementsAre("trigger b", "cleanup b", "trigger a", "cleanup a"));
}

TEST(Pass, LeavesWhatIsAddedMeanwhileToTheNext) {
  EventLoop loop;
  std::shared_ptr<Probe> added;
  loop.add<Probe>(Steps{.trigger = [&] { added = add<Probe>(); }});
  EXPECT_TRUE(loop.step());
  EXPECT_EQ(added->ticks, 0);
  EXPECT_FALSE(loop.step());
  EXPECT_EQ(added->ticks, 1);
}

TEST(Pass, AnEndlessChainOfTimersDoesNotStarveAPipe) {
  EventLoop loop;
  std::function<void()> again = [&] { loop.add<TimerEvent>(0s, again); };
  again();
  Pipe pipe = make_pipe();
  put(pipe.write_end, "x");
  const auto reader =
      loop.add<Probe>(Steps{.start = [&](Event&) { return Next::when_readable(pipe.read_end); },
                            .trigger = [&] { loop.quit(); }});
  loop.run();
  EXPECT_EQ(reader->triggers, 1);
}

TEST(Pass, TouchesOnlyWhatIsReady) {
  EventLoop loop;
  Pipe pipe = make_pipe();
  const auto on_pipe = loop.add<Probe>(always([&] { return Next::when_readable(pipe.read_end); }));
  const auto on_time = loop.add<Probe>(always([&] { return Next::at(loop.now() + 1h); }));
  const auto busy = loop.add<Probe>(always(Next::again));
  for (int pass = 0; pass < 100; ++pass) loop.step();
  EXPECT_EQ(busy->ticks, 100);
  EXPECT_EQ(on_pipe->ticks + on_time->ticks, 0);
}

TEST(Sleep, TakesOnePassHoweverOddTheDelay) {
  for (const Duration delay : {Duration{400us}, Duration{1500us}, Duration{30ms}}) {
    EventLoop loop;
    loop.add<SignalEvent>(SIGUSR1, [] {});  // So that there is a descriptor to watch too.
    const TimePoint begin = loop.now();
    loop.add<TimerEvent>(delay, [] {});
    EXPECT_FALSE(loop.step());
    EXPECT_GE(loop.now() - begin, delay);
  }
}

TEST(Sleep, EndsAtStepsLimit) {
  EventLoop loop;
  const auto event = loop.add<Probe>(always(Next::when_woken));
  EXPECT_TRUE(loop.step(0s));
  EXPECT_TRUE(loop.step(-1s));
  EXPECT_TRUE(loop.step(1ms));
  EXPECT_EQ(event->ticks, 0);
}

TEST(Sleep, ForEverIsRefusedWithTheNamesOfThoseWaiting) {
  EventLoop loop;
  loop.add<Probe>(always(Next::when_woken));
  EXPECT_THAT(thrown<std::logic_error>([&] { loop.run(); }),
              AllOf(HasSubstr("for ever"), HasSubstr("Probe")));
}

TEST(Sleep, CountsTheTimeForWhichTheProcessWasStopped) {
  EventLoop loop;
  const auto child = loop.add<ProcessEvent>(Fork{[] {
    EventLoop{}.run([] {
      add<TimerEvent>(500ms, [] { std::cout << "ring" << std::endl; });
      std::cout << "asleep" << std::endl;
    });
  }});
  Log lines;
  child->on_line([&](Stream, std::string_view line) { lines.emplace_back(line); });
  const pid_t pid = child->pid();
  const auto sleeps_or_has_ended = [pid] {
    const std::string status = content_of("/proc/" + std::to_string(pid) + "/status");
    return status.find("State:\tS") != std::string::npos || !is_alive(pid);
  };
  run_until(loop, [&] { return !lines.empty(); });
  ASSERT_TRUE(eventually(sleeps_or_has_ended));
  child->send_signal(SIGSTOP);
  std::this_thread::sleep_for(550ms);
  child->send_signal(SIGCONT);

  // It has nothing left to sleep for. So it cannot be found in the kernel with its timer unfired.
  ASSERT_TRUE(eventually(sleeps_or_has_ended));
  loop.step(0s);
  EXPECT_THAT(lines, ElementsAre("asleep", "ring"));
  loop.run();
}

TEST(Clock, IsTheOneThatSettingTheDateCannotMove) {
  const auto monotonic = [] {
    timespec time{};
    ::clock_gettime(CLOCK_MONOTONIC, &time);
    return std::chrono::seconds{time.tv_sec} + Duration{time.tv_nsec};
  };
  const Duration before = monotonic();
  const Duration now = EventLoop{}.now().time_since_epoch();
  EXPECT_LE(before, now);
  EXPECT_LE(now, monotonic());
}

TEST(Background, EventsRunButAreNotWaitedFor) {
  EventLoop loop{Time::Virtual};
  int beats = 0;
  loop.add<IntervalEvent>(1s, [&] { ++beats; })->keep_loop_alive(false);
  loop.add<TimerEvent>(3500ms, [] {});
  EXPECT_THAT(loop.pending(), ElementsAre("timer 3.5 s"));
  loop.run();
  EXPECT_EQ(beats, 3);
  EXPECT_FALSE(loop.step());
  EXPECT_EQ(elapsed(loop), 3500ms);
}

TEST(Quit, LetsThisPassFinishAndLeavesTheRest) {
  EventLoop loop;
  loop.add<Probe>(Steps{.trigger = [&] { loop.quit(); }});
  const auto other = loop.add<Probe>(always(Next::again));
  loop.run();
  EXPECT_EQ(other->ticks, 1);
  EXPECT_TRUE(other->active());
}

TEST(Quit, BeforehandEndsOnlyTheNextRun) {
  EventLoop loop;
  const auto event = loop.add<Probe>();
  loop.quit();
  loop.run();
  EXPECT_EQ(event->ticks, 0);
  loop.run();
  EXPECT_EQ(event->ticks, 1);
}

TEST(Nesting, FreezesTheOuterLoop) {
  EventLoop outer{Time::Virtual};
  Log log;
  outer.add<TimerEvent>(1s, [&] {
    EventLoop inner{Time::Virtual};
    inner.run([&] { add<TimerEvent>(1h, [&] { log.push_back("inner"); }); });
    EXPECT_EQ(&EventLoop::current(), &outer);
    log.push_back("back");
  });
  outer.add<TimerEvent>(1s, [&] { log.push_back("outer"); });
  outer.run();
  EXPECT_THAT(log, ElementsAre("inner", "back", "outer"));
}

TEST(Nesting, GoesToAnyDepth) {
  int depth = 0;
  std::function<void()> nest = [&] {
    if (++depth < 100) EventLoop{}.run([&] { add<TimerEvent>(0s, nest); });
  };
  nest();
  EXPECT_EQ(depth, 100);
}

TEST(Nesting, EachThreadHasItsOwnCurrentLoop) {
  EventLoop{}.run(
      [] { std::thread{[] { EXPECT_THROW(EventLoop::current(), std::logic_error); }}.join(); });
}

TEST(VirtualTime, JumpsToEachDeadline) {
  EventLoop loop{Time::Virtual};
  std::vector<Duration> times;
  for (const Duration delay : {Duration{24h}, Duration{1700us}, Duration{1200us}}) {
    loop.add<TimerEvent>(delay, [&] { times.push_back(elapsed(loop)); });
  }
  loop.run();
  EXPECT_THAT(times, ElementsAre(1200us, 1700us, 24h));
}

TEST(VirtualTime, AgainMeansInOneMillisecond) {
  EventLoop loop{Time::Virtual};
  const auto polling = loop.add<Probe>(always(Next::again));
  loop.add<TimerEvent>(10ms, [&] { polling->cancel(); });
  loop.run();
  EXPECT_EQ(polling->ticks, 10);
}

TEST(VirtualTime, StepJumpsNoFurtherThanItsLimit) {
  EventLoop loop{Time::Virtual};
  loop.add<TimerEvent>(1s, [] {});
  EXPECT_TRUE(loop.step(300ms));
  EXPECT_EQ(elapsed(loop), 300ms);
}

TEST(VirtualTime, ReallyWaitsWhenThereIsNoDeadline) {
  EventLoop loop{Time::Virtual};
  Pipe pipe = make_pipe();
  const auto reader =
      loop.add<Probe>(Steps{.start = [&](Event&) { return Next::when_readable(pipe.read_end); }});
  std::thread writer{[&] {
    std::this_thread::sleep_for(10ms);
    put(pipe.write_end, "x");
  }};
  loop.run();
  writer.join();
  EXPECT_EQ(reader->triggers, 1);
  EXPECT_EQ(elapsed(loop), 0s);
}

}  // namespace
