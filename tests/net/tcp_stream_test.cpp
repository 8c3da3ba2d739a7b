// What a stream must get right on TCP, where the kernel holds bytes on their way and can drop them.

#include "tests/net/sockets.hpp"

namespace {

class TcpStream : public Sockets {
 protected:
  void SetUp() override {
    const auto listener =
        loop.add<ListenEvent>(Address{}, [&](Fd socket) { accepted = std::move(socket); });
    connected = std::move(connect_to(listener->address()).value());
    while (!accepted.is_open()) loop.step();
    listener->cancel();
  }

  void reset_by_the_client() {
    const linger at_once{1, 0};
    ::setsockopt(connected.get(), SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
    connected.close();
  }

  std::shared_ptr<StreamEvent> echoing_server() {
    auto server = stream_on(std::move(accepted), "server");
    server->on_bytes([server](std::string_view bytes) { server->write(bytes); });
    return server;
  }

  Fd accepted;
  Fd connected;
};

TEST_F(TcpStream, AnEchoServerHoldsLittleForAClientThatNeverReads) {
  const auto server = echoing_server();
  const auto client = stream_on(std::move(connected), "client");
  client->write(std::string(100'000'000, 'x'));  // NOLINT(bugprone-string-constructor)
  for (int i = 0; i < 3000; ++i) loop.step(0s);
  EXPECT_LT(server->unsent(), 1'200'000U);
  EXPECT_GT(client->unsent(), 0U);
}

TEST_F(TcpStream, OneHugeWriteDoesNotDeadlockAgainstAnEchoServerEvenAsAReply) {
  constexpr std::size_t size = 100'000'000;
  echoing_server();
  const auto client = stream_on(std::move(connected), "client");
  std::size_t received = 0;
  client->on_bytes([&](std::string_view bytes) {
    received += bytes.size();
    if (received == size) client->write(std::string(size, 'y'));
    if (received == 2 * size) client->close();
  });
  client->write(std::string(size, 'x'));
  loop.run();
  EXPECT_EQ(received, 2 * size);
  EXPECT_THAT(log, UnorderedElementsAre("server: ended", "client: ended"));
}

TEST_F(TcpStream, SmallRepliesBehindAHugeWriteDoNotDeadlockEither) {
  constexpr std::size_t size = 50'000'000;
  echoing_server();
  const auto client = stream_on(std::move(connected), "client");
  std::size_t received = 0;
  client->on_bytes([&](std::string_view bytes) {
    received += bytes.size();
    if (received >= size) return client->close();
    client->write(bytes.substr(0, bytes.size() / 8));
  });
  client->write(std::string(size, 'x'));
  loop.run();
  EXPECT_GE(received, size);
}

TEST_F(TcpStream, ClosingWithInputUnreadLosesNoOutput) {
  const std::string answer = random_bytes(8'000'000);
  const auto server = stream_on(std::move(accepted), "server");
  server->write(answer);
  server->close();

  // It reads only when all that it has to say has gone, as a blocking client would.
  const auto client = stream_on(std::move(connected), "client");
  std::string received;
  client->write(std::string(30'000'000, 'x'));  // NOLINT(bugprone-string-constructor)
  client->on_drain([&] { client->on_bytes([&](std::string_view bytes) { received += bytes; }); });
  loop.run();
  EXPECT_TRUE(received == answer);
  EXPECT_THAT(log, UnorderedElementsAre("server: ended", "client: ended"));
}

TEST_F(TcpStream, InputThatComesAfterCloseLosesNoOutputEither) {
  const auto server = stream_on(std::move(accepted), "server");
  std::size_t sent = 0;
  while (server->unsent() == 0) {  // Until the kernel holds all that it can.
    server->write(std::string(50'000, 'x'));
    sent += 50'000;
    loop.step();
  }
  server->close();
  const auto client = stream_on(std::move(connected), "client");
  std::size_t received = 0;
  client->on_bytes([&](std::string_view bytes) {
    received += bytes.size();
    client->write("thanks");
  });
  loop.run();
  EXPECT_EQ(received, sent);
}

TEST_F(TcpStream, CloseDoesNotWaitForThePeerToCloseToo) {
  const auto server = stream_on(std::move(accepted), "server");
  server->write("goodbye");
  server->close();
  loop.run();
  EXPECT_THAT(log, ElementsAre("server: ended"));
}

TEST_F(TcpStream, ARefusalReachesAClientWhoseUploadHadPaused) {
  const auto server = stream_on(std::move(accepted), "server");
  server->on_line([&](std::string_view) {
    server->write("too large\n");
    server->close();
  });
  put(connected, "here come 20 MB\n");
  run_until(loop, [&] { return detail::bytes_waiting(connected) > 0; });
  const auto client = stream_on(std::move(connected), "client");
  client->write(std::string(20'000'000, 'x'));  // NOLINT(bugprone-string-constructor)
  client->on_drain([&] { client->on_line([&](auto line) { log.emplace_back(line); }); });
  loop.run();
  EXPECT_THAT(log, UnorderedElementsAre("too large", "server: ended", "client: ended"));
}

TEST_F(TcpStream, AnAnswerThatIsCutOffDoesNotLookWholeToThePeer) {
  const auto server = stream_on(std::move(accepted), "server");
  server->on_drain([&] { server->write(std::string(32'768, 'x')); });
  server->write("endless");
  for (int pass = 0; pass < 10; ++pass) loop.step(0s);
  loop.wind_down(0s);
  loop.run();
  stream_on(std::move(connected), "client")->on_bytes([](std::string_view) {});
  loop.run();
  EXPECT_THAT(log, ElementsAre(StartsWith("server: cut off"), HasSubstr("reset by peer")));
}

TEST_F(TcpStream, AResetIsAnErrorAndHalfALineIsNotPassedOffAsWhole) {
  stream_on(std::move(accepted), "server")->on_line([&](std::string_view line) {
    log.emplace_back(line);
  });
  put(connected, "whole\nhal");
  reset_by_the_client();
  loop.run();
  EXPECT_THAT(log, ElementsAre("whole", "server: read stream: Connection reset by peer"));
}

TEST_F(TcpStream, AnAnswerToAClientThatHasLeftIsNotReportedAsSent) {
  put(connected, "question");
  connected.close();
  echoing_server();
  loop.run();
  EXPECT_THAT(log, ElementsAre(HasSubstr("Broken pipe")));
}

}  // namespace
