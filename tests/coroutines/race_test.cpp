// all(), race() and within(), and what becomes of the losers.

#include "tests/coroutines/fixture.hpp"

namespace {

struct Racing : testing::Test {
  Log log;
  EventLoop loop{Time::Virtual};
};

Task<int> slow_with_a_local(Log& log) {
  const Local local{log, "loser"};
  co_return co_await after(1h, 0);
}

TEST_F(Racing, AllGivesTheValuesInOrderAndTakesAsLongAsTheSlowest) {
  EXPECT_THAT(value_of(loop, all(after(3s, 1), after(1s, 2), after(2s, 3))), ElementsAre(1, 2, 3));
  EXPECT_EQ(elapsed(loop), 3s);
}

TEST_F(Racing, AllTakesAVectorOfAnyLengthAndTasksWithNoValue) {
  std::vector<Task<int>> many;
  many.reserve(10'000);
  for (int i = 0; i < 10'000; ++i) many.push_back(after(1ms * i, i));
  EXPECT_EQ(value_of(loop, all(std::move(many))).at(9'999), 9'999);
  EXPECT_THAT(value_of(loop, all(std::vector<Task<int>>{})), IsEmpty());
  run(loop, all(sleep_for(1s), sleep_for(2s)));
  EXPECT_EQ(elapsed(loop), 9'999ms + 2s);
}

TEST_F(Racing, OneExceptionCancelsTheRestOfAll) {
  EXPECT_THROW(value_of(loop, all(slow_with_a_local(log), fail_after(1s))), std::runtime_error);
  EXPECT_THAT(log, ElementsAre("loser destroyed"));
  EXPECT_EQ(elapsed(loop), 1s);
}

TEST_F(Racing, RaceGivesTheFirstValueOrException) {
  EXPECT_EQ(value_of(loop, race(after(2s, 1), after(1s, 2), fail_after(3s))), 2);
  EXPECT_THROW(value_of(loop, race(after(2s, 1), fail_after(1s))), std::runtime_error);
  EXPECT_THROW(value_of(loop, race(std::vector<Task<int>>{})), std::invalid_argument);
}

TEST_F(Racing, WithinGivesNothingForATaskThatIsLate) {
  EXPECT_EQ(value_of(loop, within(2s, after(1s, 7))), 7);
  EXPECT_EQ(value_of(loop, within(2s, after(3s, 7))), std::nullopt);
  EXPECT_TRUE(value_of(loop, within(2s, sleep_for(1s))));
  EXPECT_FALSE(value_of(loop, within(2s, sleep_for(3s))));
  EXPECT_EQ(elapsed(loop), 6s);
  EXPECT_THROW(value_of(loop, within(2s, fail_after(1s))), std::runtime_error);
}

TEST_F(Racing, ALosersLocalsGoBeforeTheWinnerIsHeardAtAnyDepth) {
  const auto task = [](Log& log) -> Task<> {
    co_await within(1s, all(race(slow_with_a_local(log), after(2h, 0)), after(0s, 0)));
    log.emplace_back("goes on");
  };
  run(loop, task(log));
  EXPECT_THAT(log, ElementsAre("loser destroyed", "goes on"));
}

TEST_F(Racing, CancellingTheWholeTaskCancelsItsBranches) {
  std::optional<std::vector<int>> values;
  const auto task = loop.add<TaskEvent>(store(all(slow_with_a_local(log), after(1h, 0)), values));
  loop.add<TimerEvent>(1s, [&] { task->cancel(); });
  loop.run();
  EXPECT_THAT(log, ElementsAre("loser destroyed"));
  EXPECT_EQ(elapsed(loop), 1s);
}

TEST_F(Racing, NoBranchRunsAfterItsTaskIsCancelled) {
  const auto branch = [](Log& log) -> Task<> {
    co_await sleep_for(1s);
    log.emplace_back("ran");
  };
  const auto task = loop.add<TaskEvent>(all(branch(log)));
  loop.add<TimerEvent>(1s, [&] { task->cancel(); });
  loop.run();
  EXPECT_THAT(log, IsEmpty());
}

TEST_F(Racing, ALosersChildIsReapedAndItsSocketClosedBeforeTheWinnerIsHeard) {
  const auto loser = [](Fd socket) -> Task<> {
    Connection never_read{std::move(socket)};
    co_await never_read.write(std::string(250'000, 'x'));
    const Command sleeper{{"sleep", "1000"}};
    co_await run_child(sleeper);
  };
  const auto check = [](Task<> late, Fd& peer) -> Task<> {
    EXPECT_FALSE(co_await within(1s, std::move(late)));
    EXPECT_FALSE(has_children());
    EXPECT_FALSE(detail::has_writers(peer));
  };
  auto [ours, peer] = make_socket_pair();
  run(loop, all(check(loser(std::move(ours)), peer)));
}

TEST_F(Racing, OfTwoReadsThatAreReadyTogetherTheLoserTakesNoBytes) {
  Pipe first = make_pipe();
  Pipe second = make_pipe();
  loop.add<TimerEvent>(1s, [&] {
    put(first.write_end, "one\n");
    put(second.write_end, "two\n");
  });
  const auto task = [](Connection a, Connection b, Log& log) -> Task<> {
    for (int i = 0; i < 2; ++i) {
      const auto line = co_await race(within(1h, a.read_line()), within(1h, b.read_line()));
      log.push_back(line.value().value());
    }
  };
  run(loop,
      task(Connection{std::move(first.read_end)}, Connection{std::move(second.read_end)}, log));
  EXPECT_THAT(log, UnorderedElementsAre("one", "two"));
}

}  // namespace
