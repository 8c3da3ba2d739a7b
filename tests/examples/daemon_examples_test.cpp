// The daemons in examples/ that are spoken to while they run.

#include "tests/examples/example.hpp"

namespace {

TEST(StatusPort, AnswersARequestThatArrivesInPiecesWithEachWorkersStatus) {
  Running daemon{example("status_port", {"0"})};
  daemon.await("/\n");
  const std::string port = daemon.output.substr(daemon.output.find("127.0.0.1:") + 10);
  const Address address{.host = "127.0.0.1", .port = static_cast<std::uint16_t>(std::stoi(port))};

  std::string reply;
  EventLoop{}.run([&] {
    add<ConnectEvent>(address, 1min, [&](Result<Fd> socket) {
      const auto stream = add<StreamEvent>(std::move(socket.value()));
      stream->on_bytes([&](std::string_view bytes) { reply += bytes; });
      stream->write("GET / HTTP/1.1\r\nHost: local");
      add<TimerEvent>(10ms, [stream] { stream->write("host\r\n\r\n"); });
    });
  });
  EXPECT_THAT(reply, MatchesRegex("HTTP/1.0 200 OK\r\n.*\r\n\r\n"
                                  "steady up as [0-9]+, restarts: 0\nflaky (up|down).*\n"));
  daemon.end_with();
}

TEST(Reload, AHupChangesOnlyTheWorkersWhoseProgramsHaveChanged) {
  const TempDir dir;
  const auto install = [&](const std::string& name, const std::string& text) {
    const std::string script = "#!/bin/sh\necho " + text + "\nexec sleep 1000\n";
    std::filesystem::permissions(dir.write(name, script), std::filesystem::perms::owner_all);
  };
  install("same", "hello");
  install("changed", "one");
  install("gone", "$$ is my pid");
  std::filesystem::last_write_time(dir.path("changed"),
                                   std::filesystem::last_write_time(dir.path("changed")) - 1h);
  Running daemon{example("reload", {dir.path()})};
  for (const char* line : {"[same] hello", "[changed] one", "is my pid"}) daemon.await(line);
  const pid_t gone = std::stoi(daemon.output.substr(daemon.output.find("[gone] ") + 7));

  install("changed", "two");
  install("new", "hello");
  std::filesystem::remove(dir.path("gone"));
  daemon.child->send_signal(SIGHUP);
  for (const char* line : {"[changed] two", "[new] hello"}) daemon.await(line);
  EXPECT_TRUE(eventually([&] { return !is_alive(gone); }));
  daemon.end_with();
  EXPECT_THAT(lines_of(daemon.output), Contains("[same] hello").Times(1));
}

}  // namespace
