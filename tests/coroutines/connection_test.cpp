#include <sys/socket.h>

#include "tests/coroutines/fixture.hpp"

namespace {

// A Connection on one end of a socket pair. The test is the other side.
struct Connections : testing::Test {
  std::string error_of(Task<> task) {
    return thrown<std::exception>([&] { run(loop, std::move(task)); });
  }

  template <class T>
  std::string error_of(Task<T> task) {
    return thrown<std::exception>([&] { value_of(loop, std::move(task)); });
  }

  EventLoop loop{Time::Virtual};
  std::pair<Fd, Fd> sockets = make_socket_pair();
  Fd& peer = sockets.second;
  Connection connection{std::move(sockets.first)};
};

TEST_F(Connections, LinesAndCountedBytesCanFollowEachOtherHoweverTheyAreCut) {
  const std::string text = std::string{"4\r\na\n"} + '\0' + "b\nrest";
  std::size_t sent = 0;
  loop.add<IntervalEvent>(1ms, [&](IntervalEvent& self) {
    put(peer, text.substr(sent, 1));
    if (++sent == text.size()) self.cancel();
  });
  const auto task = [](Connection& connection) -> Task<Log> {
    Log log;
    log.push_back((co_await connection.read_line()).value());
    log.push_back(co_await connection.read_exactly(std::stoul(log[0])));
    log.push_back((co_await connection.read_line()).value());
    log.push_back(co_await connection.read_some());
    co_return log;
  };
  EXPECT_THAT(value_of(loop, task(connection)), ElementsAre("4", text.substr(3, 4), "", "r"));
}

TEST_F(Connections, TheEndIsAnEmptyAnswer) {
  peer.close();
  EXPECT_EQ(value_of(loop, connection.read_line()), std::nullopt);
  EXPECT_EQ(value_of(loop, connection.read_some()), "");
  EXPECT_FALSE(value_of(loop, connection.has_more()));
}

TEST_F(Connections, AnEndInMidMessageThrowsAndLeavesTheBytes) {
  put(peer, "hal");
  peer.close();
  EXPECT_THAT(error_of(connection.read_line()), HasSubstr("ended in mid-line"));
  EXPECT_THAT(error_of(connection.read_exactly(10)), HasSubstr("after 3 of 10 bytes"));
  EXPECT_EQ(value_of(loop, connection.read_some()), "hal");
}

TEST_F(Connections, AFileIsReadAsNotepadSavesIt) {
  const TempDir dir;
  const std::string path = dir.write("notes",
                                     "\xEF\xBB\xBF"
                                     "one\r\ntwo");
  Connection file{Fd{::open(path.c_str(), O_RDONLY)}};
  EXPECT_EQ(value_of(loop, file.read_line()), "one");
  EXPECT_EQ(value_of(loop, file.read_line()), "two");
  EXPECT_EQ(value_of(loop, file.read_line()), std::nullopt);
}

TEST_F(Connections, ALengthOrALineOverTheLimitIsRefused) {
  EXPECT_THAT(error_of(connection.read_exactly(SIZE_MAX)), HasSubstr("limit of 1 GiB"));
  put(peer, "four\r\nand no end");
  EXPECT_EQ(value_of(loop, connection.read_line(4)), "four");
  EXPECT_THAT(error_of(connection.read_line(4)), HasSubstr("limit of 4 bytes"));
  Connection endless{Fd{::open("/dev/zero", O_RDONLY)}};
  EXPECT_THAT(error_of(endless.read_line()), HasSubstr("limit of 64 MiB"));
}

TEST_F(Connections, ACancelledReadTakesNoBytes) {
  put(peer, "half");
  EXPECT_FALSE(value_of(loop, within(1s, connection.read_line())));
  EXPECT_FALSE(value_of(loop, within(1s, connection.read_exactly(5))));
  put(peer, " a line\n");
  EXPECT_EQ(value_of(loop, connection.read_line()), "half a line");
}

TEST_F(Connections, ASecondReaderGetsAdvice) {
  EXPECT_THAT(error_of(all(connection.read_some(), connection.read_some())),
              HasSubstr("two tasks"));
}

TEST_F(Connections, OneTaskReadsWhileAnotherWrites) {
  const std::string bytes = random_bytes(5'000'000);
  const auto echo = [](Connection them) -> Task<> {
    while (co_await them.has_more()) co_await them.write(co_await them.read_some());
  };
  const auto send = [](Connection& us, std::string bytes) -> Task<> {
    co_await us.write(bytes);
    co_await us.close_output();
  };
  loop.add<TaskEvent>(echo(Connection{std::move(peer)}));
  loop.add<TaskEvent>(send(connection, bytes));
  EXPECT_TRUE(value_of(loop, connection.read_exactly(bytes.size())) == bytes);
  EXPECT_THAT(error_of(connection.write("more")), HasSubstr("output is closed"));
}

TEST_F(Connections, OnePassesWritesGoOutInOneCall) {
  std::array<int, 2> packets{};  // This kind of socket keeps each call's bytes apart.
  ::socketpair(AF_UNIX, SOCK_SEQPACKET, 0, packets.data());
  const Fd reader{packets[1]};
  Connection writer{Fd{packets[0]}};
  run(loop, all(writer.write("a"), writer.write(std::string_view{"b"}), writer.write("c")));
  EXPECT_EQ(detail::read_chunk(reader, detail::Reading::Socket, "it").value().bytes(), "abc");
}

Task<> write_and_return(Connection connection, std::size_t size) {
  co_await connection.write(std::string(size, 'x'));
}

TEST_F(Connections, WhatWasWrittenIsSentThoughTheTaskHasReturned) {
  Connection reader{std::move(peer)};
  loop.add<TaskEvent>(write_and_return(std::move(connection), 3'000'000));
  EXPECT_THAT(value_of(loop, reader.read_exactly(3'000'000)), SizeIs(3'000'000));
  EXPECT_EQ(value_of(loop, reader.read_some()), "");
}

TEST_F(Connections, AndIfItCannotBeThenRunThrows) {
  peer.close();
  EXPECT_THAT(error_of(write_and_return(std::move(connection), 5)),
              StartsWith("5 bytes were not sent"));
}

TEST_F(Connections, APeerThatNeverReadsIsGivenUpOnceNoTaskCanTimeItOut) {
  EXPECT_THAT(error_of(write_and_return(std::move(connection), 260'000)), HasSubstr("timed out"));
  EXPECT_EQ(elapsed(loop), 30s);
}

TEST_F(Connections, AWriterWaitsForAPeerThatDoesNotRead) {
  std::size_t written = 0;
  const auto flood = [](Connection& connection, std::size_t& written) -> Task<> {
    for (;; written += 1000) {
      co_await connection.write(std::string(1000, 'x'));
    }
  };
  const auto task = loop.add<TaskEvent>(flood(connection, written));
  for (int pass = 0; pass < 100; ++pass) loop.step(0s);
  EXPECT_LT(written, 1'000'000U);
  peer.close();
  EXPECT_THAT(thrown<std::system_error>([&] { loop.run(); }), HasSubstr("were not sent"));
}

TEST_F(Connections, TryWriteRefusesWhereWriteWouldWaitAndAbortDropsTheRest) {
  int taken = 0;
  run(loop, [](Connection& connection, int& taken) -> Task<> {
    while (connection.try_write(std::string(10'000, 'x'))) ++taken;
    connection.abort();
    co_return;
  }(connection, taken));
  EXPECT_EQ(taken, 27);  // The first to go over 256 KiB.
  EXPECT_FALSE(connection.try_write("late"));
  EXPECT_FALSE(detail::has_writers(peer));
}

TEST_F(Connections, ClosingTellsATaskThatIsReading) {
  std::optional<std::string> text;
  loop.add<TaskEvent>(store(connection.read_some(), text));
  loop.step();
  EXPECT_THAT(error_of(connection.close()), HasSubstr("after close()"));
}

}  // namespace
