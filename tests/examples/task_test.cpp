#include "examples/task.hpp"

#include "tests/support/test.hpp"

namespace {

Coroutine note_after(Duration delay, Log& log, std::string note) {
  co_await Await<TimerEvent>(delay);
  log.push_back(note);
}

Coroutine note_twice(Log& log) {
  co_await Await<Task>(note_after(1s, log, "inner"));
  co_await Next::at(EventLoop::current().now() + 2s);
  log.emplace_back("outer");
}

Coroutine hold_for_an_hour(std::shared_ptr<int> held) {
  co_await Await<TimerEvent>(1h);
  ++*held;
}

Coroutine read_a_missing_file() {
  const auto text = co_await Await<ReadFileEvent, Result<std::string>>("/no/such/file");
  ADD_FAILURE() << text.value();
}

Coroutine await_the_later_first(Log& log) {
  Await<Task> sooner{note_after(1s, log, "sooner")};
  co_await Await<Task>(note_after(2s, log, "later"));
  co_await sooner;
  log.emplace_back("both");
}

TEST(Task, AwaitsANextOrAnotherEvent) {
  EventLoop loop{Time::Virtual};
  Log log;
  loop.add<Task>(note_twice(log), [&] { log.emplace_back("callback"); });
  loop.add<TimerEvent>(2s, [&] { log.emplace_back("timer"); });
  loop.run();
  EXPECT_THAT(log, ElementsAre("inner", "timer", "outer", "callback"));
}

TEST(Task, CanAwaitAnEventThatHasAlreadyEnded) {
  EventLoop loop{Time::Virtual};
  Log log;
  loop.add<Task>(await_the_later_first(log));
  loop.run();
  EXPECT_THAT(log, ElementsAre("sooner", "later", "both"));
}

TEST(Task, WokenEarlyStillWaitsForItsEvent) {
  EventLoop loop{Time::Virtual};
  Log log;
  const auto task = loop.add<Task>(note_after(2s, log, "task"));
  loop.add<TimerEvent>(1s, [&] { task->wake(); });
  loop.add<TimerEvent>(1500ms, [&] { log.emplace_back("timer"); });
  loop.run();
  EXPECT_THAT(log, ElementsAre("timer", "task"));
}

TEST(Task, CancelDestroysItsLocalsAndCancelsWhatItAwaits) {
  EventLoop loop{Time::Virtual};
  const auto held = std::make_shared<int>(0);
  const auto task = loop.add<Task>(hold_for_an_hour(held));
  loop.add<TimerEvent>(1s, [&] { task->cancel(); });
  loop.run();
  EXPECT_EQ(held.use_count(), 1);
  EXPECT_EQ(*held, 0);
  EXPECT_LT(elapsed(loop), 2s);
}

TEST(Task, NeverAddedLeaksNothing) {
  const auto held = std::make_shared<int>(0);
  static_cast<void>(hold_for_an_hour(held));
  EXPECT_EQ(held.use_count(), 1);
}

TEST(Task, AnExceptionLeavesThroughRun) {
  EventLoop loop;
  loop.add<Task>(read_a_missing_file());
  EXPECT_THAT(thrown<std::system_error>([&] { loop.run(); }), HasSubstr("/no/such/file"));
}

}  // namespace
