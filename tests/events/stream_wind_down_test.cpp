// What a stream does when its loop winds down.

#include <iostream>

#include "tests/events/stream_fixture.hpp"

namespace {

using StreamWindDown = StreamEventTest;

TEST_F(StreamWindDown, AnAnswerThatIsOwedIsStillSent) {
  stream->on_line([&](std::string_view) {
    add<TimerEvent>(20ms, [&] {
      stream->write("answer");
      stream->close();
    });
  });
  put(peer, "question\n");
  loop.step();
  loop.wind_down(1h);
  loop.run();
  EXPECT_EQ(read_some(peer), "answer");
  EXPECT_THAT(log, ElementsAre("ended"));
}

TEST_F(StreamWindDown, ADownloadFromOnDrainIsFinished) {
  int chunks_left = 100;
  stream->on_drain([&] {
    if (--chunks_left > 0) stream->write(std::string(100'000, 'x'));
  });
  stream->write(std::string(100'000, 'x'));
  std::size_t received = 0;
  const auto reader = stream_on(std::move(peer));
  reader->on_bytes([&](std::string_view bytes) { received += bytes.size(); });
  reader->keep_loop_alive(false);
  loop.wind_down(1h);
  loop.run();
  EXPECT_EQ(received, 100U * 100'000);
}

TEST(StreamWindDownOnVirtualTime, ReadingGoesOnForTheWholeGrace) {
  Ends ends = socket_ends();
  Log log;
  EventLoop loop{Time::Virtual};
  loop.add<StreamEvent>(std::move(ends.ours))->on_line([&](auto line) { log.emplace_back(line); });
  loop.add<TimerEvent>(29s, [&] {
    put(ends.theirs, "late\n");
    ends.theirs.close();
  });
  loop.wind_down(30s);
  loop.run();
  EXPECT_THAT(log, ElementsAre("late"));
}

TEST_F(StreamWindDown, InputThatHasNotEndedIsNoSuccessAndHalfALineIsNoLine) {
  log_lines();
  put(peer, "whole\nhal");
  loop.step();
  loop.wind_down(0s);
  loop.run();
  EXPECT_THAT(log, ElementsAre("whole", AllOf(StartsWith("cut off"), HasSubstr("3 not read"))));
}

TEST_F(StreamWindDown, WithNoCallbackOnlyALossIsThrown) {
  stream->cancel();
  for (const std::string waiting : {"", "unread"}) {
    const Pipe pipe = make_pipe();
    put(pipe.write_end, waiting);
    const auto paused = loop.add<StreamEvent>(Fd{::dup(pipe.read_end.get())});
    paused->on_bytes([](std::string_view) {});
    paused->pause_input(true);
    loop.wind_down(0s);
    log.push_back(thrown<std::system_error>([&] { loop.run(); }));
  }
  EXPECT_THAT(log, ElementsAre("(nothing was thrown)", HasSubstr("6 not read")));
}

TEST_F(StreamWindDown, APeerThatNeverReadsCannotHoldItBeyondTheGrace) {
  stream->write(random_bytes(5'000'000));
  loop.wind_down(10ms);
  loop.run();
  EXPECT_THAT(log, ElementsAre(MatchesRegex("cut off: .* 4[0-9]{6} bytes not sent.*")));
}

TEST_F(StreamWindDown, OnWindDownComesOnceAndAfterWhatHadArrived) {
  log_lines();
  stream->on_wind_down([&] {
    log.emplace_back("told");
    stream->close();
  });
  put(peer, std::string(100'000, 'x') + "\nlast\n");
  loop.wind_down(1h);
  loop.run();
  EXPECT_THAT(log, ElementsAre(SizeIs(100'000), "last", "told", "ended"));
}

TEST_F(StreamWindDown, OnWindDownWaitsForInputThatBackPressureHasHeldUp) {
  stream->on_line([&](std::string_view) { stream->write(std::string(100'000, 'x')); });
  stream->on_wind_down([&] { stream->close(); });
  put(peer, std::string(50, '\n'));
  settle();
  std::size_t received = 0;
  stream_on(std::move(peer))->on_bytes([&](std::string_view bytes) { received += bytes.size(); });
  loop.wind_down(1h);
  loop.run();
  EXPECT_EQ(received, 50U * 100'000);
}

TEST_F(StreamWindDown, OneThatOnlyWritesClosesAfterAChildsLastWords) {
  const auto child = loop.add<ProcessEvent>(Fork{[](const StopFlag& stop) {
    while (!stop.requested()) std::this_thread::sleep_for(1ms);
    std::this_thread::sleep_for(30ms);
    std::cout << "saved";
  }});
  child->on_line([&](Stream, std::string_view line) { stream->write(line); });
  loop.wind_down(1h);
  loop.run();
  EXPECT_THAT(log, ElementsAre("ended"));
  EXPECT_EQ(read_some(peer), "saved");
}

TEST_F(StreamWindDown, OneThatOnlyWritesTakesTheLastWordsOfWhatIsCutOff) {
  loop.add<ProcessEvent>(
      Fork{[](const StopFlag&) { std::this_thread::sleep_for(1h); }},
      [&](const auto& child) { stream->write(to_string(child.value().status)); });
  loop.wind_down(0s);
  loop.run();
  EXPECT_THAT(log, ElementsAre("ended"));
  EXPECT_EQ(read_some(peer), "killed by SIGKILL");
}

}  // namespace
