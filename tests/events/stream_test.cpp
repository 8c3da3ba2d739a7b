#include <malloc.h>
#include <pty.h>
#include <sys/mman.h>

#include <iostream>

#include "tests/events/stream_fixture.hpp"

namespace {

TEST_F(StreamEventTest, ALineMayArriveInAnyNumberOfPieces) {
  log_lines();
  for (const char byte : std::string{"one\r\n\ntwo\nlast"}) {
    put(peer, {byte});
    loop.step();
  }
  peer.close();
  loop.run();
  EXPECT_THAT(log, ElementsAre("one", "", "two", "last", "ended"));
}

TEST_F(StreamEventTest, ReadsNothingUntilItIsToldWhatToDoWithIt) {
  put(peer, "early\n");
  peer.close();
  settle();
  log_lines();
  loop.run();
  EXPECT_THAT(log, ElementsAre("early", "ended"));
}

TEST_F(StreamEventTest, APauseHoldsBackLinesThatWereAlreadyRead) {
  stream->on_line([&](std::string_view line) {
    log.emplace_back(line);
    stream->pause_input(true);
  });
  put(peer, "one\ntwo\n");
  settle();
  EXPECT_THAT(log, ElementsAre("one"));
  stream->pause_input(false);
  settle();
  EXPECT_THAT(log, ElementsAre("one", "two"));
}

TEST_F(StreamEventTest, BytesTakeOverWhereLinesLeftOff) {
  stream->on_line([&](std::string_view line) {
    stream->on_bytes([&](std::string_view bytes) { log.emplace_back(bytes); });
    log.emplace_back(line);
  });
  put(peer, "header\r\nthe\r\nbody");
  peer.close();
  loop.run();
  EXPECT_THAT(log, ElementsAre("header", "the\r\nbody", "ended"));
}

TEST_F(StreamEventTest, NoLineFollowsACancel) {
  stream->on_line([&](std::string_view line) {
    log.emplace_back(line);
    stream->cancel();
  });
  put(peer, "one\ntwo\n");
  loop.run();
  EXPECT_THAT(log, ElementsAre("one"));
}

TEST_F(StreamEventTest, OnePassesWritesGoOutInOneCall) {
  std::array<int, 2> packets{};  // This kind of socket keeps each call's bytes apart.
  ::socketpair(AF_UNIX, SOCK_SEQPACKET, 0, packets.data());
  const Fd reader{packets[1]};
  const auto writer = stream_on(Fd{packets[0]});
  for (int i = 0; i < 50; ++i) writer->write("x");
  EXPECT_EQ(writer->unsent(), 50U);
  loop.step();
  EXPECT_EQ(read_some(reader), std::string(50, 'x'));
}

TEST_F(StreamEventTest, OnDrainComesEachTimeThatAllHasGone) {
  int left = 3;
  stream->on_drain([&] {
    log.push_back("unsent " + std::to_string(stream->unsent()));
    if (--left == 0) return stream->close();
    stream->write("more ");
  });
  stream->write("some ");
  loop.run();
  EXPECT_THAT(log, ElementsAre("unsent 0", "unsent 0", "unsent 0", "ended"));
  EXPECT_EQ(read_some(peer), "some more more ");
}

TEST_F(StreamEventTest, ALargeReplyKeepsItsPlaceAndIsFollowedByOnDrain) {
  const std::string large(40'000, 'x');
  stream->on_line([&](std::string_view line) {
    stream->write(line);
    stream->write(large);
  });
  stream->on_drain([&] { log.emplace_back("drained"); });
  for (const std::string line : {"", "first"}) {
    put(peer, line + '\n');
    loop.step();
    EXPECT_TRUE(read_some(peer) == line + large);
  }
  EXPECT_THAT(log, ElementsAre("drained", "drained"));
}

TEST_F(StreamEventTest, InputGoesOnAfterCloseOutput) {
  log_lines();
  stream->write("question");
  stream->close_output();
  EXPECT_THROW(stream->write("more"), std::logic_error);
  loop.step();
  EXPECT_EQ(read_some(peer), "question");
  EXPECT_EQ(read_some(peer), "");
  put(peer, "answer\n");
  peer.close();
  loop.run();
  EXPECT_THAT(log, ElementsAre("answer", "ended"));
}

TEST_F(StreamEventTest, OnInputEndKeepsItOpenForALateAnswer) {
  log_lines();
  stream->on_input_end([&] { log.emplace_back("input ended"); });
  ::shutdown(peer.get(), SHUT_WR);
  settle();
  EXPECT_THAT(log, ElementsAre("input ended"));
  stream->write("late");
  stream->close_output();  // With both halves over, so is the event.
  loop.run();
  EXPECT_THAT(log, ElementsAre("input ended", "ended"));
  EXPECT_EQ(read_some(peer), "late");
}

TEST_F(StreamEventTest, TheInputsEndClosesItOnlyWhenOnDrainHasNothingMore) {
  int chunks_left = 50;
  stream->on_line([&](std::string_view) { stream->write("x"); });
  stream->on_drain([&] {
    if (chunks_left-- > 0) stream->write(std::string(32'768, 'x'));
  });
  put(peer, "get\n");
  ::shutdown(peer.get(), SHUT_WR);
  std::size_t received = 0;
  stream_on(std::move(peer))->on_bytes([&](std::string_view bytes) { received += bytes.size(); });
  loop.run();
  EXPECT_EQ(received, 1U + 50 * 32'768);
  EXPECT_THAT(log, ElementsAre("ended", "ended"));
}

TEST(StreamEvent, AnAnswerAfterTheInputsEndHasClosedItIsRefusedWithAdviceOnce) {
  const ProcessOutput output = isolated([] {
    EventLoop loop;
    const auto stream = loop.add<StreamEvent>(std::move(socket_ends().ours));
    stream->on_line([](std::string_view) {});
    loop.run();
    EXPECT_FALSE(stream->write("late"));
    EXPECT_FALSE(stream->write("later"));
  });
  EXPECT_THAT(lines_of(output.err), ElementsAre(HasSubstr("on_input_end()")));
}

TEST_F(StreamEventTest, APausedReaderGetsAllThatHadArrivedThoughAWriteFails) {
  stream->on_line([&](std::string_view job) {
    log.emplace_back(job);
    stream->write("got it\n");
    stream->pause_input(true);
    add<TimerEvent>(0s, [&] { stream->pause_input(false); });
  });
  put(peer, std::string(100, '\n'));
  peer.close();
  loop.run();
  ASSERT_THAT(log, SizeIs(101));
  EXPECT_THAT(log.back(), HasSubstr("Broken pipe"));
}

TEST_F(StreamEventTest, APauseThatWaitsForOnDrainDoesNotOutlastAFailedWrite) {
  stream->on_line([&](std::string_view line) {
    log.emplace_back(line);
    stream->write("answer");
    stream->pause_input(true);
  });
  stream->on_drain([&] { stream->pause_input(false); });
  put(peer, "one\ntwo\n");
  peer.close();
  loop.run();
  EXPECT_THAT(log, ElementsAre("one", "two", HasSubstr("Broken pipe")));
}

TEST_F(StreamEventTest, KeepsNoMemoryForALongLineThatHasGone) {
  const auto in_use = [] { return ::mallinfo2().uordblks + ::mallinfo2().hblkhd; };
  const std::string text = std::string(900'000, 'x') + "\ny";
  const std::size_t before = in_use();
  bool has_come = false;
  stream->on_line([&](std::string_view) { has_come = true; });
  stream_on(std::move(peer))->write(text);
  run_until(loop, [&] { return has_come; });
  EXPECT_LT(in_use(), before + 50'000);
}

TEST_F(StreamEventTest, OnAPseudoTerminalEndsWhenItsOtherSideCloses) {
  stream->cancel();
  int master = -1;
  int terminal = -1;
  ASSERT_EQ(::openpty(&master, &terminal, nullptr, nullptr, nullptr), 0);
  put(Fd{terminal}, "one\nlast words");
  stream = stream_on(Fd{master});
  log_lines();
  loop.run();
  EXPECT_THAT(log, ElementsAre("one", "last words", "ended"));
}

TEST_F(StreamEventTest, AWriteAfterCloseFailsItButSparesWhatCameBefore) {
  stream->write("in time");
  stream->close();
  stream->write("too late");
  loop.run();
  EXPECT_THAT(log, ElementsAre(HasSubstr("write after close()")));
  EXPECT_EQ(read_some(peer), "in time");
}

TEST_F(StreamEventTest, FailsWithHowMuchWasNotSent) {
  peer.close();
  stream->write("hello");
  loop.run();
  EXPECT_THAT(log, ElementsAre("5 bytes were not sent: write stream: Broken pipe"));
}

TEST_F(StreamEventTest, StillHandsOverWhatThePeerSaidBeforeHangingUp) {
  put(peer, std::string(100'000, 'x') + "\ngo away\n");
  peer.close();
  log_lines();
  stream->write("hello");
  loop.run();
  EXPECT_THAT(log, ElementsAre(SizeIs(100'000), "go away", HasSubstr("not sent")));
}

TEST_F(StreamEventTest, StopsAnsweringAPeerThatDoesNotReadAndGoesOnWhenItDoes) {
  stream->on_line([&](std::string_view) { stream->write(std::string(100'000, 'x')); });
  put(peer, std::string(200, '\n'));
  ::shutdown(peer.get(), SHUT_WR);
  settle();
  EXPECT_THAT(stream->unsent(), AllOf(testing::Gt(0U), testing::Lt(1'500'000U)));

  std::size_t received = 0;
  stream_on(std::move(peer))->on_bytes([&](std::string_view bytes) { received += bytes.size(); });
  loop.run();
  EXPECT_EQ(received, 200U * 100'000);
  EXPECT_THAT(log, ElementsAre("ended", "ended"));
}

TEST_F(StreamEventTest, ALineThatNeverEndsFailsAtTheLimit) {
  stream->close();
  stream = stream_on(Fd{::open("/dev/zero", O_RDONLY)});
  log_lines();
  loop.run();
  EXPECT_THAT(log, ElementsAre("ended", HasSubstr("over the limit of 64 MiB")));
}

TEST_F(StreamEventTest, MoreThanAGibibyteUnsentIsRefused) {
  constexpr std::size_t size = (1U << 30U) + 1;
  void* const untouched = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  stream->write({static_cast<const char*>(untouched), size});
  ::munmap(untouched, size);
  loop.run();
  EXPECT_THAT(log, ElementsAre(AllOf(HasSubstr("1 GiB"), HasSubstr("on_drain()"))));
}

TEST(StreamEvent, CarriesAnyBytesThroughAPipe) {
  const std::string sent = random_bytes(1'000'000);
  std::string received;
  Pipe pipe = make_pipe();
  EventLoop loop;
  const auto writer = loop.add<StreamEvent>(std::move(pipe.write_end));
  writer->write(sent);
  writer->close_output();
  loop.add<StreamEvent>(std::move(pipe.read_end))->on_bytes([&](std::string_view bytes) {
    received += bytes;
  });
  loop.run();
  EXPECT_TRUE(received == sent);
}

TEST(StreamEvent, ReadsAFileAsNotepadSavesIt) {
  const TempDir dir;
  const std::string path = dir.write("notes",
                                     "\xEF\xBB\xBF"
                                     "one\r\n\r\ntwo");
  Log log;
  EventLoop loop;
  loop.add<StreamEvent>(Fd{::open(path.c_str(), O_RDONLY)})->on_line([&](std::string_view line) {
    log.emplace_back(line);
  });
  loop.run();
  EXPECT_THAT(log, ElementsAre("one", "", "two"));
}

TEST(StreamEvent, TalksToATerminal) {
  Ends terminal = terminal_ends();
  put(terminal.theirs, "typed\n\x04");  // Ctrl-D ends the input.
  Log log;
  EventLoop loop;
  loop.add<StreamEvent>(std::move(terminal.ours))->on_line([&](std::string_view line) {
    log.emplace_back(line);
  });
  loop.run();
  EXPECT_THAT(log, ElementsAre("typed"));
}

TEST(StreamEvent, ClosingADupOfStdoutLeavesStdoutOpenEvenIfItIsASocket) {
  isolated([] {
    const Ends journal = socket_ends();
    const Fd real_stdout{::dup(STDOUT_FILENO)};
    ::dup2(journal.ours.get(), STDOUT_FILENO);
    EventLoop loop;
    const auto out = loop.add<StreamEvent>(Fd{::dup(STDOUT_FILENO)});
    out->write("one ");
    out->close();
    loop.add<StreamEvent>(Fd{::dup(STDOUT_FILENO)})->close_output();
    loop.run();
    ::send(STDOUT_FILENO, "two", 3, MSG_NOSIGNAL);
    ::dup2(real_stdout.get(), STDOUT_FILENO);
    EXPECT_EQ(read_some(journal.theirs), "one two");
  });
}

TEST(StreamEvent, WithNoCallbackAnErrorLeavesThroughRun) {
  EventLoop loop;
  loop.add<StreamEvent>(Fd{::open("/dev/full", O_WRONLY)})->write("hello");
  EXPECT_THAT(thrown<std::system_error>([&] { loop.run(); }), HasSubstr("No space left"));
}

TEST(StreamEvent, RefusesAClosedFd) {
  EventLoop loop;
  EXPECT_THROW(loop.add<StreamEvent>(Fd{}), std::invalid_argument);
}

TEST(StreamEvent, ACallbackThatHoldsTheStreamDoesNotKeepItForEver) {
  EventLoop loop;
  auto stream = loop.add<StreamEvent>(Fd{::open("/dev/null", O_RDONLY)});
  stream->on_bytes([stream](std::string_view) {});
  loop.run();
  stream->on_drain([stream] {});
  EXPECT_EQ(stream.use_count(), 1);
}

}  // namespace
