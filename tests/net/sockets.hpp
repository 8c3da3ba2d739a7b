// A loop with both sides of a connection in it.
#pragma once

#include "tests/support/test.hpp"

class Sockets : public testing::Test {
 protected:
  static void echo(Fd socket) {
    const auto stream = add<StreamEvent>(std::move(socket), [](const Result<void>&) {});
    stream->on_bytes([stream](std::string_view bytes) { stream->write(bytes); });
  }

  Result<Fd> connect_to(const Address& address, Duration timeout = 60s) {
    std::optional<Result<Fd>> outcome;
    loop.add<ConnectEvent>(address, timeout, [&](Result<Fd> end) { outcome = std::move(end); });
    while (!outcome) loop.step();
    return std::move(*outcome);
  }

  std::shared_ptr<StreamEvent> stream_on(Fd socket, const std::string& name) {
    return loop.add<StreamEvent>(std::move(socket), [this, name](const Result<void>& end) {
      log.push_back(name + ": " + (end ? "ended" : end.error().what()));
    });
  }

  // All that the server at this address sends back.
  std::string ask(const Address& address, const std::string& question) {
    std::string answer;
    const auto client = loop.add<StreamEvent>(std::move(connect_to(address).value()));
    client->on_bytes([&](std::string_view bytes) { answer += bytes; });
    client->write(question);
    client->close_output();
    while (client->active()) loop.step();
    return answer;
  }

  TempDir dir;
  Address local{.unix_socket = dir.path("socket")};
  Log log;
  EventLoop loop;
};
