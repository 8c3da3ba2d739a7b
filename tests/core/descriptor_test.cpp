// Waiting on descriptors, and the ways in which closing one goes wrong in other loops.

#include <sys/socket.h>
#include <sys/wait.h>

#include <array>

#include "tests/support/test.hpp"

namespace {

struct Descriptor : testing::Test {
  std::shared_ptr<Probe> add_reader(Fd& fd) {
    return loop.add<Probe>(always([&fd] { return Next::when_readable(fd); }));
  }

  Pipe pipe = make_pipe();
  Pipe second = make_pipe();
  EventLoop loop;
};

TEST_F(Descriptor, WakesItsEventForAsLongAsItIsReady) {
  const auto reader = add_reader(pipe.read_end);
  loop.step(0s);
  EXPECT_EQ(reader->ticks, 0);
  put(pipe.write_end, "x");
  loop.step();
  loop.step();
  EXPECT_EQ(reader->ticks, 2);
}

TEST_F(Descriptor, IsReadyWhenTheOtherEndCloses) {
  const auto reader = add_reader(pipe.read_end);
  pipe.write_end.close();
  loop.step();
  EXPECT_EQ(reader->ticks, 1);
}

TEST_F(Descriptor, CombinedWaitsGiveOneTickForWhicheverIsFirst) {
  const auto event = loop.add<Probe>(always([&] {
    return Next::when_readable(pipe.read_end) | Next::when_readable(second.read_end) |
           Next::at(loop.now() + 1h);
  }));
  put(second.write_end, "x");
  loop.step();
  put(pipe.write_end, "x");
  loop.step();
  EXPECT_EQ(event->ticks, 2);
}

TEST_F(Descriptor, AnAnswerReplacesTheOneBefore) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  Fd ours{ends[0]};
  const Fd theirs{ends[1]};
  const auto event = loop.add<Probe>(
      Steps{.start = [&](Event&) { return Next::when_readable(ours) | Next::when_writable(ours); },
            .tick = [&](Event&) { return Next::when_readable(ours); }});
  loop.step();
  loop.step(0s);
  EXPECT_EQ(event->ticks, 1);
  put(theirs, "x");
  loop.step();
  EXPECT_EQ(event->ticks, 2);
}

TEST_F(Descriptor, ThatEpollRefusesIsAlwaysReady) {
  Fd null{::open("/dev/null", O_RDONLY)};
  const auto reader = add_reader(null);
  loop.step();
  EXPECT_EQ(reader->ticks, 1);
}

TEST_F(Descriptor, AReusedNumberDoesNotInheritReadiness) {
  Pipe reused;
  std::shared_ptr<Probe> victim;
  std::shared_ptr<Probe> newcomer;
  const auto replace_second = [&] {
    const int number = second.read_end.get();
    victim->cancel();
    second.read_end.close();
    reused = make_pipe();
    ASSERT_EQ(reused.read_end.get(), number);
    newcomer = add_reader(reused.read_end);
  };
  loop.add<Probe>(Steps{.start = [&](Event&) { return Next::when_readable(pipe.read_end); },
                        .trigger = replace_second});
  victim = add_reader(second.read_end);
  put(pipe.write_end, "x");
  put(second.write_end, "x");
  loop.step();
  loop.step(0s);
  EXPECT_EQ(newcomer->ticks, 0);
  put(reused.write_end, "x");
  loop.step();
  EXPECT_EQ(newcomer->ticks, 1);
}

TEST_F(Descriptor, OnceClosedItIsSilentThoughACopyIsOpen) {
  const Fd copy{::dup(pipe.read_end.get())};
  const auto reader = add_reader(pipe.read_end);
  add_reader(second.read_end);
  put(pipe.write_end, "x");
  pipe.read_end.close();
  const TimePoint begin = loop.now();
  loop.step(20ms);
  EXPECT_GE(loop.now() - begin, 20ms);  // Nothing cut the sleep short.
  EXPECT_EQ(reader->ticks, 0);
}

TEST_F(Descriptor, MayBeMovedWhileWatched) {
  const auto reader = add_reader(pipe.read_end);
  Fd moved = std::move(pipe.read_end);
  moved.close();
  EXPECT_THROW(loop.run(), std::logic_error);  // Nothing is watched any more.
}

TEST_F(Descriptor, AForkedChildsDestructorsLeaveTheParentsWatchesAlone) {
  const auto reader = add_reader(pipe.read_end);
  const pid_t child = ::fork();
  if (child == 0) {
    pipe.read_end.close();
    loop.~EventLoop();
    ::_exit(0);
  }
  ASSERT_EQ(::waitpid(child, nullptr, 0), child);
  put(pipe.write_end, "x");
  loop.step(0s);
  EXPECT_EQ(reader->ticks, 1);
}

TEST_F(Descriptor, TakesOneWaiterAtATime) {
  const auto first = add_reader(pipe.read_end);
  EXPECT_THAT(thrown<std::logic_error>([&] { add_reader(pipe.read_end); }),
              HasSubstr("\"Probe\" already waits"));
  first->cancel();
  const auto successor = add_reader(pipe.read_end);
  loop.step();
  put(pipe.write_end, "x");
  loop.step();
  EXPECT_EQ(successor->ticks, 1);
}

TEST_F(Descriptor, MayBeHandedToAnInnerLoopAndBack) {
  put(pipe.write_end, "x");
  int inner_triggers = 0;
  const auto wait = [&](Event&) { return Next::when_readable(pipe.read_end); };
  const auto wait_in_an_inner_loop = [&](Event& self) {
    EventLoop{}.run(
        [&] { add<Probe>(Steps{.start = wait, .trigger = [&] { ++inner_triggers; }}); });
    return wait(self);
  };
  loop.add<Probe>(Steps{.start = wait, .tick = wait_in_an_inner_loop});
  loop.step();
  loop.step();
  EXPECT_EQ(inner_triggers, 2);
}

TEST_F(Descriptor, WaitingOnAClosedOneThrows) {
  Fd closed;
  EXPECT_THAT(thrown<std::logic_error>([&] { add_reader(closed); }), HasSubstr("closed Fd"));
}

TEST_F(Descriptor, ThatWasNeverOpenIsReported) {
  Fd bogus{999};
  EXPECT_THAT(thrown<std::system_error>([&] { add_reader(bogus); }), HasSubstr("Bad file"));
}

}  // namespace
