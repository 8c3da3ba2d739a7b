#include "tests/coroutines/fixture.hpp"

namespace {

Task<> echo(Connection& client) {
  while (const auto line = co_await client.read_line()) co_await client.write(*line + '\n');
}

Task<> echo_lines(Connection& client) {
  while (co_await client.has_more()) {
    const std::string line = (co_await client.read_line()).value();
    if (line == "crash") throw std::runtime_error("bad\nrequest");
    if (line == "slow") {
      co_await sleep_for(30ms);
    }
    co_await client.write(line + '\n');
  }
}

Task<std::string> ask(Address address, std::string question) {
  Connection server = co_await connect_to(address, 60s);
  co_await server.write(question + '\n');
  co_return (co_await server.read_line()).value_or("(closed)");
}

Address serve(EventLoop& loop, const ServerEvent::Handler& handler) {
  const auto server = loop.add<ServerEvent>(Address{}, handler);
  server->keep_loop_alive(false);
  return server->address();
}

TEST(Server, RunsItsHandlerForEachClient) {
  EventLoop loop;
  const Address address = serve(loop, echo);
  EXPECT_THAT(value_of(loop, all(ask(address, "one"), ask(address, "two"))),
              ElementsAre("one", "two"));
}

TEST(Server, AHandlersExceptionEndsThatConnectionAloneWithALine) {
  const ProcessOutput output = isolated([] {
    EventLoop loop;
    const Address address = serve(loop, echo_lines);
    EXPECT_THAT(
        value_of(loop, all(ask(address, "slow"), ask(address, "crash"), ask(address, "hi"))),
        ElementsAre("slow", "(closed)", "hi"));
  });
  EXPECT_THAT(lines_of(output.err), ElementsAre(HasSubstr("bad\\x0arequest")));
}

TEST(Server, AnAnswerThatCannotBeSentAfterItsHandlerHasReturnedEndsNothingElse) {
  const ProcessOutput output = isolated([] {
    EventLoop loop;
    const Address address = serve(loop, [](Connection& client) -> Task<> {
      Connection broken{std::move(make_socket_pair().first)};
      co_await broken.write("lost");
      co_await client.write((co_await client.read_line()).value() + '\n');
    });
    EXPECT_EQ(value_of(loop, ask(address, "hi")), "hi");
  });
  EXPECT_THAT(lines_of(output.err), ElementsAre(HasSubstr("4 bytes were not sent")));
}

TEST(Server, AHandlerMayCaptureAndOutlastTheListener) {
  EventLoop loop;
  std::shared_ptr<ServerEvent> server;
  const std::string greeting(100, 'x');
  server = loop.add<ServerEvent>(Address{}, [&server, greeting](Connection& client) -> Task<> {
    server->cancel();
    co_await client.read_line();
    co_await sleep_for(1ms);
    co_await client.write(greeting + '\n');
  });
  EXPECT_EQ(value_of(loop, ask(server->address(), "hi")), greeting);
}

TEST(Server, AWindDownAnswersTheBusyAndClosesTheIdle) {
  const auto clients = [](Address address) -> Task<Log> {
    Connection idle = co_await connect_to(address, 60s);
    Connection busy = co_await connect_to(address, 60s);
    co_await busy.write("first\nslow\n");
    co_await busy.read_line();
    EventLoop::current().wind_down(1h);
    Log log;
    log.push_back((co_await idle.read_line()).value_or("(closed)"));
    log.push_back((co_await busy.read_line()).value_or("(closed)"));
    co_return log;
  };
  EventLoop loop;
  const Address address = loop.add<ServerEvent>(Address{}, echo_lines)->address();
  EXPECT_THAT(value_of(loop, clients(address)), ElementsAre("(closed)", "slow"));
}

TEST(Server, ASilentClientThatIsCutOffIsNoLossButABusyOneIs) {
  const ProcessOutput output = isolated([] {
    EventLoop loop;
    int requests = 0;
    const Address address = serve(loop, [&](Connection& client) -> Task<> {
      while (co_await client.read_line()) {
        ++requests;
        co_await sleep_for(1h);
      }
    });
    std::vector<Fd> clients;
    for (int i = 0; i < 2; ++i) {
      loop.add<ConnectEvent>(address, 60s,
                             [&](auto got) { clients.push_back(std::move(got.value())); });
    }
    run_until(loop, [&] { return clients.size() == 2; });
    put(clients[1], "request\n");
    run_until(loop, [&] { return requests == 1; });
    loop.wind_down(10ms);
    loop.run();
    EXPECT_THAT(loop.unfinished(), ElementsAre(HasSubstr("sleep_for")));
  });
  EXPECT_THAT(lines_of(output.err), ElementsAre(HasSubstr("cut off")));
}

// Cuts a handler off once it has written "begun", and gives what its client then hears.
std::string cut_off_with(const ServerEvent::Handler& handler) {
  EventLoop loop;
  const Address address = serve(loop, handler);
  std::optional<Connection> client;
  std::optional<std::string> begun;
  loop.add<ConnectEvent>(address, 60s, [&](Result<Fd> socket) {
    client.emplace(std::move(socket.value()));
    add<TaskEvent>(store(client->read_some(), begun));
  });
  run_until(loop, [&] { return begun.has_value(); });
  loop.wind_down(0s);
  loop.run();
  const std::string end = thrown<std::system_error>([&] { value_of(loop, client->read_some()); });
  return std::to_string(loop.unfinished().size()) + " lost; " + end;
}

TEST(Server, AHandlerThatIsCutOffInMidMessageOrWithOtherWorkResetsItsClient) {
  const ProcessOutput output = isolated([] {
    const auto idle = [](Connection& client) -> Task<> {
      co_await client.write("begun");
      co_await within(1h, client.read_line());
    };
    const auto in_a_body = [](Connection& client) -> Task<> {
      co_await client.write("begun");
      co_await client.read_exactly(100);
    };
    const auto proxy = [](Connection& client) -> Task<> {
      co_await client.write("begun");
      co_await all(echo(client), sleep_for(1h));
    };
    EXPECT_EQ(cut_off_with(idle), "0 lost; (nothing was thrown)");
    EXPECT_THAT(cut_off_with(in_a_body), MatchesRegex("1 lost; .*reset by peer"));
    EXPECT_THAT(cut_off_with(proxy), MatchesRegex("1 lost; .*reset by peer"));
  });
  EXPECT_THAT(lines_of(output.err), SizeIs(2));
}

TEST(Server, AClientThatHasJustConnectedIsHeardAtAWindDown) {
  const auto slow_to_speak = [](Address address) -> Task<std::string> {
    Connection server = co_await connect_to(address, 60s);
    EventLoop::current().wind_down(1h);
    for (int pass = 0; pass < 10; ++pass) {
      co_await Next::again();
    }
    co_await server.write("hello\n");
    co_return (co_await server.read_line()).value_or("(closed)");
  };
  EventLoop loop{Time::Virtual};
  const TempDir dir;
  const Address address{.unix_socket = dir.path("socket")};
  loop.add<ServerEvent>(address, echo_lines);
  EXPECT_EQ(value_of(loop, slow_to_speak(address)), "hello");
}

TEST(Server, AClientThatHasHadItsAnswerMayDropAConnectionThatIsThenReset) {
  EventLoop loop;
  const Address address = serve(loop, [](Connection& client) -> Task<> {
    co_await client.read_line();
    co_await client.write("answer\n");
    co_await client.has_more();
    client.abort();
  });
  EXPECT_EQ(value_of(loop, ask(address, "hi")), "answer");
}

TEST(Server, AFailedBroadcastFromAnotherTaskEndsOnlyThatConnection) {
  const ProcessOutput output = isolated([] {
    EventLoop loop;
    const TempDir dir;
    const Address address{.unix_socket = dir.path("socket")};
    std::shared_ptr<Event> server;
    server = loop.add<ServerEvent>(address, [&](Connection& client) -> Task<> {
      server->cancel();
      add<TimerEvent>(0s, [&] { client.try_write("tick"); });
      co_await sleep_for(5ms);
    });
    loop.add<ConnectEvent>(address, 60s, [](const Result<Fd>&) {});
    loop.run();
  });
  EXPECT_THAT(lines_of(output.err), ElementsAre(HasSubstr("4 bytes were not sent")));
}

TEST(Server, ARefusedConnectionIsAnException) {
  const TempDir dir;
  EventLoop loop;
  EXPECT_THAT(
      thrown<std::system_error>([&] { value_of(loop, ask({.unix_socket = dir.path("no")}, "")); }),
      StartsWith("connect to"));
}

}  // namespace
