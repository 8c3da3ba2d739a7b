#include <sys/resource.h>
#include <sys/syscall.h>

#include "tests/net/sockets.hpp"

namespace {

class Connecting : public Sockets {
 protected:
  // A server that never accepts, with room in its queue for one client.
  Fd sleepy_server() const {
    const detail::Endpoint endpoint = detail::Endpoint::of(local).value();
    Fd socket = endpoint.open_socket();
    EXPECT_EQ(::bind(socket.get(), endpoint.get(), endpoint.size()), 0);
    EXPECT_EQ(::listen(socket.get(), 0), 0);
    return socket;
  }

  void connect_twice(EventLoop& own) {
    for (int i = 0; i < 2; ++i) {
      own.add<ConnectEvent>(local, 1s, [this](const Result<Fd>& socket) {
        log.push_back(socket ? "connected" : socket.error().code().message());
      });
    }
  }
};

// The resolver finds "LOCALHOST" in /etc/hosts. In small letters, we need not ask it.
TEST_F(Connecting, LooksANameUp) {
  const std::uint16_t port = loop.add<ListenEvent>(Address{}, echo)->address().port;
  EXPECT_EQ(ask({.host = "LOCALHOST", .port = port}, "hello"), "hello");
}

TEST_F(Connecting, ToLocalhostStartsNoChildAndTriesBothFamilies) {
  const std::uint16_t port = loop.add<ListenEvent>(Address{.host = "::1"}, echo)->address().port;
  loop.add<ConnectEvent>(Address{"localhost", port}, 60s, [](const Result<Fd>&) {});
  loop.step(0s);
  EXPECT_FALSE(has_children());
  EXPECT_EQ(ask({.host = "localhost", .port = port}, "hello"), "hello");
}

TEST_F(Connecting, HundredsAtOnceFitTheUsualLimitOnDescriptors) {
  isolated([] {
    const rlimit usual{1024, 1024};
    ASSERT_EQ(::setrlimit(RLIMIT_NOFILE, &usual), 0);
    EventLoop own;
    const auto listener = own.add<ListenEvent>(Address{}, [](Fd) {});
    listener->keep_loop_alive(false);
    int connected = 0;
    int unknown = 0;
    const auto count = [&](const Result<Fd>& socket) {
      if (socket) ++connected;
      if (!socket && socket.error().code() == ConnectEvent::unknown_host()) ++unknown;
    };
    for (int i = 0; i < 300; ++i) {
      own.add<ConnectEvent>(Address{"LOCALHOST", listener->address().port}, 60s, count);
      if (i < 200) own.add<ConnectEvent>(Address{"no..host" + std::to_string(i), 1}, 60s, count);
    }
    own.run();
    EXPECT_EQ(connected, 300);
    EXPECT_EQ(unknown, 200);
  });
}

TEST_F(Connecting, AnAddressThatCannotBeUsedDoesNotHideARefusal) {
  isolated([] {
    EventLoop own;
    const auto gone = own.add<ListenEvent>(Address{}, [](Fd) {});
    gone->cancel();
    own.run();
    break_system_call(SYS_socket, EAFNOSUPPORT, {.index = 0, .mask = ~0U, .value = AF_INET6});
    std::error_code error;
    own.add<ConnectEvent>(Address{"localhost", gone->address().port}, 60s,
                          [&](const Result<Fd>& socket) { error = socket.error().code(); });
    own.run();
    EXPECT_EQ(error, std::errc::connection_refused);
  });
}

TEST_F(Connecting, AFailedLookUpHasACodeOfItsOwn) {
  const Result<Fd> socket = connect_to({.host = "", .port = 1});  // Refused without asking anyone.
  EXPECT_EQ(socket.error().code(), ConnectEvent::unknown_host());
  EXPECT_THAT(socket.error().what(), HasSubstr("the host cannot be found"));
}

TEST_F(Connecting, ALookUpMayHaveItsOwnTimeout) {
  const Address address{.host = "no..host", .port = 1};  // No resolver can be asked for this.
  const auto note = [&](const Result<Fd>& socket) { log.emplace_back(socket.error().what()); };
  loop.add<ConnectEvent>(address, forever, note, 0s);
  run_until(loop, [&] { return !log.empty(); });
  EXPECT_THAT(log, ElementsAre(StartsWith("look up no..host (timed out)")));
}

TEST_F(Connecting, IsFinishedWhenTheLoopWindsDown) {
  const Fd server = sleepy_server();
  loop.add<ConnectEvent>(local, 60s, [&](Result<Fd> got) { log.emplace_back(got ? "yes" : "no"); });
  loop.wind_down();
  loop.run();
  EXPECT_THAT(log, ElementsAre("yes"));
}

TEST_F(Connecting, AnErrorNamesTheAddress) {
  EXPECT_EQ(connect_to(local).error().what(),
            "connect to " + dir.path("socket") + ": No such file or directory");
}

TEST_F(Connecting, WaitsForRoomInAUnixSocketsQueue) {
  const Fd server = sleepy_server();
  EventLoop own{Time::Virtual};
  connect_twice(own);
  own.add<TimerEvent>(200ms, [&] { Fd{::accept(server.get(), nullptr, nullptr)}.close(); });
  own.run();
  EXPECT_THAT(log, ElementsAre("connected", "connected"));
}

TEST_F(Connecting, GivesUpAtItsTimeout) {
  const Fd server = sleepy_server();
  EventLoop own{Time::Virtual};
  connect_twice(own);
  own.run();
  EXPECT_THAT(log, ElementsAre("connected", "Connection timed out"));
  EXPECT_THAT(elapsed(own), AllOf(testing::Ge(1s), testing::Le(1002ms)));
}

TEST(Address, PutsAnIpv6HostInBrackets) {
  EXPECT_EQ(to_string(Address{.host = "::1", .port = 80}), "[::1]:80");
}

}  // namespace
