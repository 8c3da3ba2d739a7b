// Each usual mistake gets a sentence that says what to do. tests/mistakes/ has the compiler's.

#include "tests/support/test.hpp"

namespace {

std::string advice_for(const std::function<void()>& program) { return isolated(program).err; }

TEST(Mistake, RunningARunningLoopThrowsAndHarmsNothing) {
  EventLoop loop;
  std::string message;
  loop.add<TimerEvent>(0s, [&] { message = thrown<std::logic_error>([&] { loop.run(); }); });
  const auto other = loop.add<Probe>();
  loop.run();
  EXPECT_THAT(message, HasSubstr("already running"));
  EXPECT_EQ(other->triggers, 1);
}

TEST(Mistake, AddWithNoLoopSaysWhatToWrite) {
  EXPECT_THAT(thrown<std::logic_error>([] { add<Probe>(); }), HasSubstr("loop.add<"));
}

TEST(Mistake, UsingTheLoopInAConstructorPointsToStart) {
  struct Hasty : Event {
    Hasty() { loop().now(); }
    Next tick() override { return Next::done(); }
  };
  EventLoop loop;
  EXPECT_THAT(thrown<std::logic_error>([&] { loop.add<Hasty>(); }), HasSubstr("start()"));
}

TEST(Mistake, WaitingOnALocalFdSaysToKeepItInAMember) {
  EventLoop loop;
  const Pipe pipe = make_pipe();
  const auto wait_on_a_local = [&](Event&) {
    Fd local{::dup(pipe.read_end.get())};
    return Next::when_readable(local);
  };
  const auto event = loop.add<Probe>(Steps{.tick = wait_on_a_local});
  EXPECT_THAT(thrown<std::logic_error>([&] { loop.run(); }), HasSubstr("in a member"));
  EXPECT_EQ(event->cleanups, 1);
  EXPECT_THAT(thrown<std::logic_error>([&] { loop.add<Probe>(Steps{.start = wait_on_a_local}); }),
              HasSubstr("in a member"));
}

TEST(Mistake, CallsFromAnotherThreadThrowWhileTheLoopRuns) {
  EventLoop loop;
  const auto event = loop.add<Probe>(always(Next::when_woken));
  const std::vector<std::function<void()>> calls{[&] { loop.add<Probe>(); },
                                                 [&] { event->wake(); },
                                                 [&] { event->cancel(); },
                                                 [&] { loop.quit(); },
                                                 [&] { loop.wind_down(); },
                                                 [&] { loop.step(0s); },
                                                 [&] { event->keep_loop_alive(false); }};
  Log messages;
  loop.add<TimerEvent>(0s, [&] {
    for (const auto& call : calls) {
      std::thread{[&] { messages.push_back(thrown<std::logic_error>(call)); }}.join();
    }
  });
  loop.step();
  EXPECT_THAT(messages, AllOf(SizeIs(calls.size()), Each(HasSubstr("another thread"))));
  EXPECT_THAT(loop.pending(), ElementsAre("Probe"));
}

TEST(Mistake, ItIsNoneToSetALoopUpInOneThreadAndRunItInAnother) {
  EventLoop loop;
  const auto event = loop.add<Probe>();
  std::thread{[&] { loop.run(); }}.join();
  EXPECT_EQ(event->triggers, 1);
}

TEST(Mistake, DestroyingALoopFromItsOwnCallbackSaysToQuit) {
  const ProcessOutput child = run_program(Fork{[] {
    auto loop = std::make_unique<EventLoop>();
    loop->add<TimerEvent>(0s, [&] { loop.reset(); });
    loop->run();
  }});
  EXPECT_EQ(child.status.signal, SIGABRT);
  EXPECT_THAT(child.err, HasSubstr("call quit()"));
}

TEST(Mistake, ForgettingRunIsPointedOutWithTheEventsName) {
  EXPECT_THAT(advice_for([] { EventLoop{}.add<TimerEvent>(1s, [] {}); }),
              AllOf(HasSubstr("\"timer 1 s\""), HasSubstr("call loop.run()")));
}

TEST(Mistake, AddingAfterTheLastRunIsPointedOutToo) {
  const std::string advice = advice_for([] {
    EventLoop loop;
    loop.run([] { add<Probe>(); });
    loop.add<Probe>();
  });
  EXPECT_THAT(advice, HasSubstr("call loop.run()"));
}

TEST(Mistake, RunningOnlyBackgroundEventsSaysThatInstead) {
  const std::string advice =
      advice_for([] { EventLoop{}.run([] { add<SignalEvent>(SIGUSR1, [] {}); }); });
  EXPECT_THAT(advice, AllOf(HasSubstr("background"), HasSubstr("keep_loop_alive(true)")));
}

TEST(Mistake, ItIsNoneToLeaveEventsBehindOnPurpose) {
  const std::string advice = advice_for([] {
    EventLoop quitter;
    quitter.add<SignalEvent>(SIGUSR1, [] {});
    quitter.add<TimerEvent>(0s, [&] {
      add<TimerEvent>(1h, [] {});
      quitter.quit();
    });
    quitter.run();
    EventLoop stepped;
    stepped.add<SignalEvent>(SIGUSR1, [] {});
    stepped.step(0s);
    EventLoop{}.add<Probe>()->cancel();
    const auto fail_before_run = [] {
      EventLoop loop;
      loop.add<Probe>();
      loop.add<TimerEvent>(-1s, [] {});
    };
    EXPECT_THROW(fail_before_run(), std::invalid_argument);
  });
  EXPECT_EQ(advice, "");
}

TEST(Mistake, AnEventThatWasNeverAddedSaysSo) {
  EXPECT_THAT(advice_for([] { const TimerEvent timer{1s, [] {}}; }), HasSubstr("loop.add<"));
}

}  // namespace
