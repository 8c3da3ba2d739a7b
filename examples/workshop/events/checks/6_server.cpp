#include "6_server.hpp"

#include "check.hpp"

namespace checks {
namespace {

// ---- The listener.

struct Door {
  explicit Door(int port = 0) {
    listener = loop.add<Listener>(port, [this, copy = captured](Fd socket) {
      expect(listener != nullptr, "on_client ran inside add().");
      expect(socket.is_open(), "on_client ran when there was no client.");
      expect(listener->active(), "on_client ran after cancel().");
      clients.push_back(std::move(socket));
      if (takes_only_one) listener->cancel();
    });
    // We ask the kernel where it listens, so that a wrong port() cannot send us to a stranger.
    for (const int fd : descriptors.added()) {
      int listens = 0;
      socklen_t size = sizeof listens;
      ::getsockopt(fd, SOL_SOCKET, SO_ACCEPTCONN, &listens, &size);
      size = sizeof address;
      if (listens != 0) ::getsockname(fd, reinterpret_cast<sockaddr*>(&address), &size);
    }
    expect(address.sin_family == AF_INET, "No IPv4 socket was listening when add() returned.");
    expect(address.sin_addr.s_addr == htonl(INADDR_LOOPBACK), "It listens, but not on 127.0.0.1.");
    const int real_port = ntohs(address.sin_port);
    const std::string listens = "It listens on port " + std::to_string(real_port);
    expect(port == 0 || port == real_port, listens + ", and not " + std::to_string(port) + '.');
    expect(listener->port() == real_port,
           listens + ", but port() says " + std::to_string(listener->port()) + '.');
  }

  std::vector<Fd> let_in(std::size_t count) {
    std::vector<Fd> callers;
    if_it_hangs("A client could not connect while others waited: is listen()'s backlog under 5?");
    while (callers.size() < count) {
      const Fd& caller = callers.emplace_back(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
      expect(::connect(caller.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0,
             "A client could not connect.");
    }
    run_until(
        loop, [&] { return clients.size() == (takes_only_one ? 1 : count); },
        "A client did not reach on_client.");
    return callers;
  }

  std::vector<Fd> clients;
  bool takes_only_one = false;
  sockaddr_in address{};
  Captured captured;
  EventLoop loop;
  Descriptors descriptors;
  std::shared_ptr<Listener> listener;
};

void takes_every_client() {
  Door door;
  const std::vector<Fd> callers = door.let_in(5);
  const int client = door.clients[0].get();
  expect((::fcntl(client, F_GETFL) & O_NONBLOCK) != 0, "A client's socket blocks.");
  expect((::fcntl(client, F_GETFD) & FD_CLOEXEC) != 0, "A client's socket is not close-on-exec.");
  door.descriptors.expect_close_on_exec();
  door.listener->wake();
  expect_sleep(door.loop, "while no client came");
}

void throws_if_the_port_is_taken() {
  Door door;
  try {
    door.loop.add<Listener>(door.listener->port(), [](Fd /*socket*/) {});
  } catch (const std::system_error& error) {
    return expect_error(error.code().value(), EADDRINUSE);
  }
  fail("A second listener on the same port threw nothing.");
}

void can_listen_again() {
  Door door;
  std::vector<Fd> callers = door.let_in(1);
  door.clients.clear();  // Whoever closes first keeps the port busy.
  callers.clear();
  door.listener->cancel();
  run_to_end(door.loop, "The loop did not end after cancel().");
  door.descriptors.expect_all_closed();
  door.captured.expect_let_go();
  const Door again{door.listener->port()};
}

void can_be_cancelled_by_on_client() {
  Door door;
  door.takes_only_one = true;
  const std::vector<Fd> callers = door.let_in(3);
  run_to_end(door.loop, "The loop did not end after cancel().");
}

// ---- The connection.

std::array<Fd, 2> socket_pair() {
  std::array<int, 2> ends{};
  ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends.data());
  const int size = 32768;
  for (const int end : ends) ::setsockopt(end, SOL_SOCKET, SO_SNDBUF, &size, sizeof size);
  return {Fd{ends[0]}, Fd{ends[1]}};
}

// A Connection, and the client at its other end.
struct Talk {
  explicit Talk(bool echoes) {
    std::array<Fd, 2> ends = socket_pair();
    client = std::move(ends[1]);
    const auto on_bytes = [this, echoes, copy = captured](std::string_view bytes) {
      expect(connection == nullptr || connection->active(), "on_bytes ran after cancel().");
      heard += bytes;
      if (hears_only_once) connection->cancel();
      if (echoes) connection->write(bytes);
    };
    connection =
        loop.add<Connection>(std::move(ends[0]), on_bytes,
                             [this, copy = captured](int error) { errors.push_back(error); });
  }

  // The client sends and receives what it can without waiting. Each is true if a byte moved.
  bool send() {
    const ssize_t count = ::send(client.get(), to_send.data(), to_send.size(), MSG_NOSIGNAL);
    if (count > 0) to_send.remove_prefix(static_cast<std::size_t>(count));
    return count > 0;
  }

  bool receive() {
    std::array<char, 65536> chunk{};
    const ssize_t count = ::recv(client.get(), chunk.data(), chunk.size(), 0);
    if (count > 0) answer.append(chunk.data(), static_cast<std::size_t>(count));
    return count > 0;
  }

  // Until nothing has moved for ten passes. No other process takes part, so then nothing will.
  void go_on(bool client_reads) {
    if_it_hangs("Bytes went on moving, long after all of them should have arrived.");
    for (int idle = 0; idle < 10; ++idle) {
      const std::size_t heard_before = heard.size();
      const bool has_sent = !to_send.empty() && send();
      loop.step(0s);
      if ((client_reads && receive()) || has_sent || heard.size() > heard_before) idle = 0;
      expect(answer.size() < 10'000'000, "The client was sent far more than had been written.");
    }
  }

  void finish() {
    run_to_end(loop, "The client had gone, but the connection never ended.");
    expect(errors.size() == 1, "on_closed did not run exactly once.");
    client.close();
    descriptors.expect_all_closed();
    captured.expect_let_go();
  }

  std::string_view to_send;
  std::string heard;
  std::string answer;
  std::vector<int> errors;
  bool hears_only_once = false;
  Captured captured;
  EventLoop loop;
  Descriptors descriptors;
  Fd client;
  std::shared_ptr<Connection> connection;
};

void echoes() {
  Talk talk{true};
  talk.to_send = "hello, server\n";
  talk.go_on(true);
  expect_text("What on_bytes got", talk.heard, "hello, server\n");
  expect_text("What the client got", talk.answer, "hello, server\n");
  talk.connection->wake();
  expect_sleep(talk.loop, "while the client was silent");
  expect(talk.errors.empty(), "on_closed ran while the client was still there.");
  talk.client.close();
  talk.finish();
  expect_error(talk.errors[0], 0);
}

void writes_at_any_time() {
  Talk talk{false};
  talk.go_on(true);
  talk.connection->write(noise(500'000));
  talk.receive();
  talk.connection->write("and more");
  talk.go_on(true);
  expect_text("What the client got", talk.answer, noise(500'000) + "and more");
}

void holds_back_a_flood() {
  Talk talk{true};
  const std::string flood = noise(2'000'000);
  talk.to_send = flood;
  talk.go_on(false);
  expect(talk.heard.size() < 1'500'000,
         "It read on, and kept every answer in memory, for a client who read none of them.");
  expect_sleep(talk.loop, "while the client was not reading");
  talk.go_on(true);
  expect_text("What the client got when it began to read", talk.answer, flood);
}

void sends_the_rest() {
  for (const std::size_t size : {100'000U, 500'000U}) {
    Talk talk{false};
    talk.connection->write(noise(size));
    ::shutdown(talk.client.get(), SHUT_WR);
    talk.go_on(false);
    expect_sleep(talk.loop, "after the client's last byte");
    talk.go_on(true);
    expect_text("What the client got", talk.answer, noise(size));
    talk.finish();
    expect_error(talk.errors[0], 0);
  }
}

void survives_a_client_who_leaves() {
  Talk talk{false};
  talk.client.close();
  talk.connection->write("too late");
  talk.finish();
  expect_error(talk.errors[0], EPIPE);
  talk.connection->write("later still");
}

void reports_a_reset() {
  Talk talk{false};
  talk.connection->write("never read");
  talk.go_on(false);
  talk.client.close();
  talk.finish();
  expect_error(talk.errors[0], ECONNRESET);
}

void can_be_cancelled_by_on_bytes() {
  Talk talk{false};
  const std::string bytes = noise(20'000);
  talk.to_send = bytes;
  talk.hears_only_once = true;
  talk.go_on(true);
  expect(talk.errors.empty(), "on_closed ran after cancel().");
}

void can_be_cancelled_at_any_pass() {
  cancel_at_every_pass([](Trial& trial) {
    std::array<Fd, 2> ends = socket_pair();
    std::string& heard = trial.keep<std::string>();
    ::send(ends[1].get(), "!", 1, 0);
    ::shutdown(ends[1].get(), SHUT_WR);
    trial.keep(std::move(ends[1]));
    trial.add<Connection>(
        std::move(ends[0]), [&heard](std::string_view bytes) { heard += bytes; },
        trial.once([&](int /*error*/) { trial.expect(heard == "!", "on_closed ran too soon"); }));
  });
}

}  // namespace

std::vector<Check> of_this_stage() {
  return {
      {"A Listener listens on 127.0.0.1, and hands on each client.", takes_every_client},
      {"If it cannot listen, add() throws a std::system_error.", throws_if_the_port_is_taken},
      {"After cancel(), a new Listener can have the port at once.", can_listen_again},
      {"on_client may cancel the Listener, while other clients wait.",
       can_be_cancelled_by_on_client},
      {"A Connection hears, answers, and ends when the client does.", echoes},
      {"write() takes any amount at any time, and it all arrives in order.", writes_at_any_time},
      {"While over 64 KiB is unsent, it reads no more.", holds_back_a_flood},
      {"A client who has finished sending still gets all of its answer.", sends_the_rest},
      {"A failed send ends the connection, and only that.", survives_a_client_who_leaves},
      {"So does a failed receive.", reports_a_reset},
      {"on_bytes may cancel the Connection, while more bytes wait.", can_be_cancelled_by_on_bytes},
      {"It can be cancelled at any moment.", can_be_cancelled_at_any_pass}};
}

}  // namespace checks
