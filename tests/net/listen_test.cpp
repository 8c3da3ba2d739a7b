#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "tests/net/sockets.hpp"

namespace {

using Listening = Sockets;

TEST_F(Listening, IsOnLoopbackByDefaultAndKnowsItsPortAtOnce) {
  const Address address = loop.add<ListenEvent>(Address{}, echo)->address();
  EXPECT_THAT(to_string(address), MatchesRegex("127\\.0\\.0\\.1:[1-9][0-9]+"));
  EXPECT_EQ(ask(address, "hello"), "hello");
}

TEST_F(Listening, WorksOnIpv6LocalhostAndAUnixSocket) {
  for (const Address& address : {Address{.host = "::1"}, Address{.host = "localhost"}, local}) {
    EXPECT_EQ(ask(loop.add<ListenEvent>(address, echo)->address(), "hello"), "hello");
  }
}

TEST_F(Listening, RefusesWhatCannotBeListenedOn) {
  const auto refusal = [&](const Address& address) {
    return thrown<std::invalid_argument>([&] { loop.add<ListenEvent>(address, echo); });
  };
  EXPECT_THAT(refusal({.host = "not numeric"}), HasSubstr("give a numeric host"));
  EXPECT_THAT(refusal({.host = "*"}), HasSubstr("write 0.0.0.0 or ::"));
  EXPECT_THAT(refusal({.host = std::string{"127.0.0.1"} + '\0'}), HasSubstr("NUL"));
  EXPECT_THAT(refusal({.unix_socket = dir.path(std::string(108, 'x'))}), HasSubstr("107 bytes"));
}

TEST_F(Listening, APortThatIsTakenGoesToTheLastCallbackOrElseThroughRun) {
  const Address taken = loop.add<ListenEvent>(Address{}, echo)->address();
  loop.add<ListenEvent>(taken, echo,
                        [&](const Result<void>& end) { log.emplace_back(end.error().what()); });
  loop.add<ListenEvent>(taken, echo);
  const std::string error = "listen on " + to_string(taken) + ": Address already in use";
  EXPECT_EQ(thrown<std::system_error>([&] { loop.run(); }), error);
  EXPECT_THAT(log, ElementsAre(error));
}

TEST_F(Listening, RemovesItsSocketFileAtTheEnd) {
  loop.add<ListenEvent>(local, echo);
  EXPECT_TRUE(std::filesystem::is_socket(local.unix_socket));
  loop.wind_down();
  loop.run();
  EXPECT_FALSE(std::filesystem::exists(local.unix_socket));
}

TEST_F(Listening, ReplacesTheSocketFileOfAServerThatCrashed) {
  run_program(Fork{[&] {
    EventLoop doomed;
    doomed.add<ListenEvent>(local, echo);
    ::raise(SIGKILL);
  }});
  ASSERT_TRUE(std::filesystem::is_socket(local.unix_socket));
  loop.add<ListenEvent>(local, echo);
  EXPECT_EQ(ask(local, "hello"), "hello");
}

TEST_F(Listening, LeavesALiveSocketAndAnOrdinaryFileAlone) {
  int connections = 0;
  loop.add<ListenEvent>(local, [&](Fd socket) {
    ++connections;
    echo(std::move(socket));
  });
  for (const Address& address : {local, Address{.unix_socket = dir.write("notes", "precious")}}) {
    loop.add<ListenEvent>(address, echo);
    EXPECT_THAT(thrown<std::system_error>([&] { loop.run(); }), HasSubstr("already in use"));
  }
  EXPECT_EQ(ask(local, "hello"), "hello");
  EXPECT_EQ(connections, 1);
  EXPECT_EQ(content_of(dir.path("notes")), "precious");
}

TEST_F(Listening, DoesNotRemoveItsSuccessorsSocketFile) {
  const auto first = loop.add<ListenEvent>(local, echo);
  std::filesystem::remove(local.unix_socket);
  loop.add<ListenEvent>(local, echo);
  first->cancel();
  EXPECT_EQ(ask(local, "hello"), "hello");
}

TEST_F(Listening, AForkedChildsCopyDoesNotRemoveTheSocketFile) {
  auto inherited = std::make_unique<EventLoop>();
  inherited->add<ListenEvent>(local, echo);
  inherited->step(0s);
  const pid_t child = ::fork();
  if (child == 0) {
    inherited.reset();
    ::_exit(0);
  }
  ::waitpid(child, nullptr, 0);
  EXPECT_TRUE(std::filesystem::is_socket(local.unix_socket));
}

TEST_F(Listening, AcceptsNoMoreOnceItIsCancelled) {
  std::shared_ptr<ListenEvent> listener = loop.add<ListenEvent>(local, [&](Fd) {
    log.emplace_back("accepted");
    listener->cancel();
  });
  for (int i = 0; i < 3; ++i) loop.add<ConnectEvent>(local, 60s, [](const Result<Fd>&) {});
  loop.run();
  EXPECT_THAT(log, ElementsAre("accepted"));
}

TEST_F(Listening, CanBeginAgainInTheCallbackThatCancelledIt) {
  for (const Address& wanted : {Address{}, local}) {
    const auto door = loop.add<ListenEvent>(wanted, [](Fd) {});
    loop.add<TimerEvent>(0s, [&] {
      add<ListenEvent>(door->address(), echo);
      door->cancel();
    });
    for (int pass = 0; pass < 3; ++pass) loop.step(1ms);
    EXPECT_EQ(ask(door->address(), "hello"), "hello");
  }
}

TEST_F(Listening, CanBeginAgainStraightAfterAForkHasStarted) {
  std::vector<Fd> many(500);  // So that the child takes a while to give them up.
  for (Fd& each : many) each = Fd{::open("/dev/null", O_RDONLY | O_CLOEXEC)};
  auto door = loop.add<ListenEvent>(Address{}, echo);
  for (int i = 0; i < 20; ++i) {
    loop.add<ProcessEvent>(Fork{[] {}});
    door->cancel();
    loop.step(0s);
    door = loop.add<ListenEvent>(door->address(), echo);
    loop.step(0s);
  }
  EXPECT_EQ(ask(door->address(), "hello"), "hello");
}

TEST_F(Listening, BothEndsOfAConnectionNoticeAPeerThatHasVanished) {
  Fd accepted;
  const auto door = loop.add<ListenEvent>(Address{}, [&](Fd got) { accepted = std::move(got); });
  const Fd connected = std::move(connect_to(door->address()).value());
  run_until(loop, [&] { return accepted.is_open(); });
  for (const int socket : {accepted.get(), connected.get()}) {
    int value = 0;
    socklen_t size = sizeof value;
    ::getsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &value, &size);
    EXPECT_EQ(value, 1);
    ::getsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &value, &size);
    EXPECT_EQ(value, 60);
  }
}

TEST_F(Listening, TakesASocketThatIsListeningAlready) {
  Fd passed{::socket(AF_INET, SOCK_STREAM, 0)};
  const detail::Endpoint endpoint = detail::Endpoint::of(Address{}).value();
  ASSERT_EQ(::bind(passed.get(), endpoint.get(), endpoint.size()), 0);
  ASSERT_EQ(::listen(passed.get(), 5), 0);
  EXPECT_EQ(ask(loop.add<ListenEvent>(std::move(passed), echo)->address(), "hello"), "hello");

  loop.add<ListenEvent>(std::move(make_pipe().read_end), echo);
  EXPECT_THAT(thrown<std::system_error>([&] { loop.run(); }), HasSubstr("no listening socket"));
}

TEST_F(Listening, WindingDownTakesTheClientsThatAreInItsQueue) {
  loop.add<ListenEvent>(local, [&](Fd socket) {
    add<StreamEvent>(std::move(socket))->on_line([&](auto line) { log.emplace_back(line); });
  });
  const detail::Endpoint endpoint = detail::Endpoint::of(local).value();
  for (int i = 0; i < 120; ++i) {
    const Fd client = endpoint.open_socket();
    ASSERT_EQ(::connect(client.get(), endpoint.get(), endpoint.size()), 0);
    put(client, "job\n");
  }
  loop.wind_down(1h);
  loop.run();
  EXPECT_THAT(log, SizeIs(120));
}

TEST_F(Listening, OutOfDescriptorsItPausesSaysSoOnceAndRecovers) {
  const ProcessOutput output = isolated([&] {
    EventLoop own{Time::Virtual};
    int accepted = 0;
    own.add<ListenEvent>(local, [&](Fd) { ++accepted; });
    own.add<ConnectEvent>(local, 1s, [](const Result<Fd>&) {});
    own.step();
    rlimit usual{};
    ::getrlimit(RLIMIT_NOFILE, &usual);
    const rlimit none{3, usual.rlim_max};
    ::setrlimit(RLIMIT_NOFILE, &none);
    for (int i = 0; i < 4; ++i) own.step();
    ::setrlimit(RLIMIT_NOFILE, &usual);
    EXPECT_EQ(accepted, 0);
    EXPECT_GE(elapsed(own), 300ms);  // It slept, and did not spin.
    own.step();
    EXPECT_EQ(accepted, 1);
  });
  EXPECT_THAT(lines_of(output.err), ElementsAre(HasSubstr("accept: Too many open files")));
}

}  // namespace
