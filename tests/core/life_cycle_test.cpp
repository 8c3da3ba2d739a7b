// One event, from add() to cleanup(). The rule numbers are those of eventloop/README.md.

#include <sstream>

#include "tests/support/test.hpp"

namespace {

Steps logged(Log& log) {
  return {.start =
              [&](Event&) {
                log.emplace_back("start");
                return Next::again();
              },
          .tick =
              [&](Event&) {
                log.emplace_back("tick");
                return Next::done();
              },
          .trigger = [&] { log.push_back("trigger"); },
          .cleanup = [&] { log.push_back("cleanup"); }};
}

TEST(LifeCycle, IsStartTickTriggerCleanup) {
  EventLoop loop;
  Log log;
  loop.add<Probe>(logged(log));
  EXPECT_THAT(log, ElementsAre("start"));
  loop.run();
  EXPECT_THAT(log, ElementsAre("start", "tick", "trigger", "cleanup"));
}

TEST(LifeCycle, DoneFromStartStillWaitsForATick) {
  EventLoop loop;
  const auto event = loop.add<Probe>(Steps{.start = [](Event&) { return Next::done(); }});
  EXPECT_TRUE(event->active());
  loop.run();
  EXPECT_EQ(event->ticks, 1);
  EXPECT_EQ(event->triggers, 1);
}

TEST(LifeCycle, AnEventIsNoLongerActiveInItsOwnTrigger) {
  EventLoop loop;
  std::shared_ptr<Probe> event;
  event = loop.add<Probe>(Steps{.trigger = [&] { EXPECT_FALSE(event->active()); }});
  loop.run();
  EXPECT_EQ(event->triggers, 1);
}

TEST(LifeCycle, WakeTicksItWhateverItWaitsFor) {
  EventLoop loop{Time::Virtual};
  const auto event = loop.add<Probe>(always([&] { return Next::at(loop.now() + 1h); }));
  event->wake();
  event->wake();
  loop.step();
  EXPECT_EQ(event->ticks, 1);
  EXPECT_EQ(elapsed(loop), 0s);
}

TEST(LifeCycle, AnEventMayWakeItselfAndThenEnd) {
  EventLoop loop;
  loop.add<Probe>(Steps{.tick = [](Event& self) {
    self.wake();
    return Next::done();
  }});
  const auto other = loop.add<Probe>(always(Next::again));
  loop.step();
  loop.step();
  EXPECT_EQ(other->ticks, 2);
}

TEST(Cancel, ClearsActiveAtOnceAndCleansUpInTheNextPass) {
  EventLoop loop;
  Log log;
  const auto event = loop.add<Probe>(logged(log));
  event->cancel();
  EXPECT_FALSE(event->active());
  EXPECT_THAT(log, ElementsAre("start"));
  EXPECT_FALSE(loop.step());
  EXPECT_THAT(log, ElementsAre("start", "cleanup"));
}

TEST(Cancel, InItsLastTickPreventsTheTrigger) {
  EventLoop loop;
  const auto event = loop.add<Probe>(Steps{.tick = [](Event& self) {
    self.cancel();
    return Next::done();
  }});
  loop.run();
  EXPECT_EQ(event->triggers, 0);
  EXPECT_EQ(event->cleanups, 1);
}

TEST(Cancel, KeepsTheLoopAliveForABackgroundEventsCleanup) {
  EventLoop loop;
  const auto event = loop.add<Probe>(always(Next::when_woken));
  event->keep_loop_alive(false);
  event->cancel();
  event->keep_loop_alive(false);
  loop.run();
  EXPECT_EQ(event->cleanups, 1);
}

TEST(Ownership, TheLoopLetsGoAfterCleanup) {
  EventLoop loop;
  const std::weak_ptr<Probe> event = loop.add<Probe>();
  EXPECT_FALSE(event.expired());
  loop.run();
  EXPECT_TRUE(event.expired());
}

TEST(Ownership, APointerIsHarmlessAfterItsLoopHasGone) {
  std::shared_ptr<Probe> event;
  {
    EventLoop loop;
    event = loop.add<Probe>(always(Next::when_woken));
    loop.step(0s);
  }
  event->cancel();
  event->wake();
  event->keep_loop_alive(false);
  EXPECT_FALSE(event->active());
  EXPECT_EQ(event->triggers, 0);
  EXPECT_EQ(event->cleanups, 1);
}

TEST(Ownership, CleanupBreaksACycleThroughTheCallback) {
  EventLoop loop{Time::Virtual};
  auto handle = std::make_shared<std::shared_ptr<TimerEvent>>();
  *handle = loop.add<TimerEvent>(1s, [handle] {});
  const std::weak_ptr<TimerEvent> timer = *handle;
  handle.reset();
  loop.run();
  EXPECT_TRUE(timer.expired());
}

TEST(Ownership, ADestroyedLoopCleansUpWhatACleanupAdds) {
  std::shared_ptr<Probe> late;
  {
    EventLoop loop;
    loop.add<Probe>(Steps{.cleanup = [&] { late = loop.add<Probe>(); }})->cancel();
  }
  EXPECT_EQ(late->ticks, 0);
  EXPECT_EQ(late->cleanups, 1);
}

TEST(Ownership, ACallbackMayCallExitWithAStaticLoop) {
  const ProcessOutput child = run_program(Fork{[] {
    static auto* const loop = new EventLoop;
    std::atexit([] { delete loop; });
    loop->add<TimerEvent>(0s, [] { std::exit(7); });
    loop->run();
  }});
  EXPECT_EQ(child.status.code, 7);
}

TEST(Exception, FromStartLeavesThroughAddAfterCleanup) {
  EventLoop loop;
  Log log;
  Steps steps = logged(log);
  steps.start = [](Event&) -> Next { throw std::runtime_error("no"); };
  EXPECT_THROW(loop.add<Probe>(steps), std::runtime_error);
  EXPECT_THAT(log, ElementsAre("cleanup"));
  EXPECT_THAT(loop.pending(), IsEmpty());
}

TEST(Exception, EndsOnlyTheEventThatThrew) {
  EventLoop loop;
  Log log;
  const auto thrower = loop.add<Probe>(Steps{.trigger = [] { throw std::runtime_error("no"); }});
  loop.add<Probe>(Steps{.trigger = [&] { log.push_back("second"); }});
  loop.add<Probe>(Steps{.trigger = [&] { log.push_back("third"); }});
  EXPECT_THROW(loop.run(), std::runtime_error);
  EXPECT_EQ(thrower->cleanups, 1);
  EXPECT_THAT(log, IsEmpty());
  loop.run();
  EXPECT_THAT(log, ElementsAre("second", "third"));
}

TEST(Composition, AnEventMayBeMadeOfOthers) {
  class FirstOfTwo : public Event {
    Next start() override {
      for (const auto delay : {1s, 5s}) {
        parts_.push_back(add<TimerEvent>(delay, [this] { wake(); }));
        parts_.back()->keep_loop_alive(false);
      }
      return Next::when_woken();
    }
    Next tick() override { return parts_[0]->active() ? Next::when_woken() : Next::done(); }
    void cleanup() noexcept override {
      for (const auto& part : parts_) part->cancel();
    }
    std::vector<std::shared_ptr<TimerEvent>> parts_;
  };
  EventLoop loop{Time::Virtual};
  loop.add<FirstOfTwo>();
  EXPECT_THAT(loop.pending(), ElementsAre("FirstOfTwo"));
  loop.run();
  EXPECT_EQ(elapsed(loop), 1s);
}

TEST(Removal, AmongManyEventsDestroysAtOnceAndKeepsTheOthersInOrder) {
  EventLoop loop{Time::Virtual};
  std::vector<std::weak_ptr<Event>> timers;
  for (int i = 20; i > 0; --i) timers.emplace_back(loop.add<TimerEvent>(i * 1s, [] {}));
  for (int fired = 1; fired <= 18; ++fired) {
    loop.step();
    EXPECT_EQ(
        std::count_if(timers.begin(), timers.end(), [](auto& timer) { return timer.expired(); }),
        fired);
  }
  EXPECT_THAT(loop.pending(), ElementsAre("timer 20 s", "timer 19 s"));
}

TEST(Result, HoldsAValueOrThrowsItsError) {
  const Result<int> good = 3;
  EXPECT_EQ(good.value(), 3);
  EXPECT_THROW(good.error(), std::logic_error);
  const Result<int> bad = std::system_error(ENOENT, std::generic_category(), "open notes.txt");
  EXPECT_FALSE(bad);
  EXPECT_EQ(thrown<std::system_error>([&] { bad.value(); }),
            "open notes.txt: No such file or directory");
}

TEST(Result, ItsErrorPrintsAsItsMessage) {
  const Result<void> bad = std::system_error(ENOENT, std::generic_category(), "open notes.txt");
  std::ostringstream text;
  text << bad.error();
  EXPECT_EQ(text.str(), "open notes.txt: No such file or directory");
}

}  // namespace
