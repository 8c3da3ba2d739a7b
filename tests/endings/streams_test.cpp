#include "tests/endings/scenario.hpp"

namespace {

const std::string payload = random_bytes(400'000);

// A listener for one client, and that client's connect.
void connect_pair(Trial& trial, const std::function<void(Fd)>& server,
                  const std::function<void(Fd)>& client) {
  auto& door = trial.keep<std::shared_ptr<ListenEvent>>();
  door = trial.add<ListenEvent>(Address{}, [&door, server](Fd socket) {
    door->cancel();
    server(std::move(socket));
  });
  trial.add<ConnectEvent>(door->address(), 60s, trial.once([client](Result<Fd> socket) {
    if (socket) client(std::move(socket.value()));
  }));
}

TEST(Endings, AnEcho) {
  expect_every_ending_to_be_right([](Trial& trial) {
    auto& server = trial.keep<Party*>();
    auto& client = trial.keep<Party*>();
    const auto serve = [&](Fd socket) {
      server = &add_party(trial, std::move(socket));
      listen_to(*server, [&](std::string_view bytes) { server->write(bytes); });
    };
    const auto ask = [&](Fd socket) {
      client = &add_party(trial, std::move(socket));
      listen_to(*client);
      client->write(payload);
      client->stream->close_output();
    };
    connect_pair(trial, serve, ask);
    trial.afterwards([&] {
      trial.expect(trial.was_interrupted() || client->received == payload, "it did not work");
      if (server == nullptr || client == nullptr) return;
      expect_no_silent_loss(trial, *client, *server);
      expect_no_silent_loss(trial, *server, *client);
    });
  });
}

TEST(Endings, ARequestThatAChildAnswers) {
  expect_every_ending_to_be_right([](Trial& trial) {
    auto [ours, theirs] = make_socket_pair();
    Party& server = add_party(trial, std::move(ours));
    Party& client = add_party(trial, std::move(theirs));
    const auto answer = [&](const Result<ProcessOutput>& child) {
      server.write(child.value().status.ok() ? child.value().out : "failed");
      server.stream->close();
    };
    server.stream->on_input_end([] {});
    server.stream->on_line([&trial, answer](std::string_view line) {
      trial.add<ProcessEvent>(Command{{"echo", std::string{line}}}, trial.once(answer));
    });
    listen_to(client);
    client.write("hello\n");
    client.stream->close_output();
    trial.afterwards([&] {
      expect_no_silent_loss(trial, server, client);
      if (!server.has_succeeded() || !client.has_succeeded() || trial.has_cancelled()) return;
      trial.expect(client.received == "hello\n" || client.received == "failed",
                   "both ends succeeded, with no answer");
    });
  });
}

TEST(Endings, ARelayWithBackPressure) {
  expect_every_ending_to_be_right([](Trial& trial) {
    Pipe first = make_pipe();
    Pipe second = make_pipe();
    Party& source = add_party(trial, std::move(first.write_end));
    Party& in = add_party(trial, std::move(first.read_end));
    Party& out = add_party(trial, std::move(second.write_end));
    Party& sink = add_party(trial, std::move(second.read_end));
    source.write(payload);
    source.stream->close();
    listen_to(in, [&](std::string_view bytes) {
      out.write(bytes);
      in.stream->pause_input(true);
    });
    out.stream->on_drain([&] { in.stream->pause_input(false); });
    in.stream->on_input_end([&] {
      in.stream->close();
      out.stream->close();
    });
    listen_to(sink);
    trial.afterwards([&] {
      const bool all_succeeded = source.has_succeeded() && in.has_succeeded() &&
                                 out.has_succeeded() && sink.has_succeeded();
      trial.expect(all_succeeded || trial.was_interrupted(), "it did not work");
      trial.expect(!all_succeeded || sink.received == payload, "part of it was a success");
      expect_no_silent_loss(trial, out, sink);
    });
  });
}

TEST(Endings, ADownloadFromOnDrain) {
  expect_every_ending_to_be_right([](Trial& trial) {
    auto [ours, theirs] = make_socket_pair();
    Party& server = add_party(trial, std::move(ours));
    Party& client = add_party(trial, std::move(theirs));
    const auto send_more = [&] { server.write(payload.substr(server.written.size(), 50'000)); };
    server.stream->on_drain(send_more);
    server.stream->on_line([send_more](std::string_view) { send_more(); });
    listen_to(client);
    client.write("get\n");
    client.stream->close_output();
    trial.afterwards([&] {
      const bool both_succeeded = server.has_succeeded() && client.has_succeeded();
      trial.expect(both_succeeded || trial.was_interrupted(), "it did not work");
      trial.expect(!both_succeeded || client.received == payload, "part of it was a success");
    });
  });
}

TEST(Endings, AFileThatIsReadInThreeWays) {
  const TempDir dir;
  const std::string path = dir.write("payload", payload);
  expect_every_ending_to_be_right([&](Trial& trial) {
    trial.add<ReadFileEvent>(path, trial.once([&trial](const Result<std::string>& text) {
      trial.expect(text.value() == payload, "part of a file was a success");
    }));
    auto& size = trial.keep<std::size_t>();
    const auto count = [&size](std::string_view line) { size += line.size() + 1; };
    trial.add<ReadLinesEvent>(path, count, trial.once([&](const Result<std::size_t>& lines) {
      trial.expect(lines && size > payload.size() * 99 / 100, "some of the lines were a success");
    }));
    Party& stream = add_party(trial, Fd{::open(path.c_str(), O_RDONLY | O_CLOEXEC)});
    listen_to(stream);
    trial.afterwards([&] {
      trial.expect(!stream.has_succeeded() || stream.received == payload, "part was a success");
    });
  });
}

}  // namespace
