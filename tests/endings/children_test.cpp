#include <sys/socket.h>

#include "tests/endings/scenario.hpp"

namespace {

TEST(Endings, APipeline) {
  expect_every_ending_to_be_right([](Trial& trial) {
    Pipe pipe = make_pipe();
    auto& clean_exits = trial.keep<int>();
    auto& count = trial.keep<std::string>();
    const auto note = [&](const Result<ProcessOutput>& child) {
      if (child.value().status.ok() && !child.value().cut_short) ++clean_exits;
      count += child.value().out;
    };
    trial.add<ProcessEvent>(Command{.argv = {"seq", "20000"}, .out = Redirect::to(pipe.write_end)},
                            trial.once(note));
    trial.add<ProcessEvent>(Command{.argv = {"wc", "-l"}, .in = Redirect::from(pipe.read_end)},
                            trial.once(note));
    trial.afterwards([&] {
      trial.expect(clean_exits == 2 || trial.was_interrupted(), "it did not work");
      trial.expect(clean_exits < 2 || count == "20000\n", "part of it was a success");
    });
  });
}

TEST(Endings, ASupervisor) {
  expect_every_ending_to_be_right([](Trial& trial) {
    auto& lines = trial.keep<int>();
    auto& exits = trial.keep<int>();
    auto& whole_runs = trial.keep<int>();
    const Restart twice = Restart::backoff({.first = 1ms, .max_restarts = 1});
    const auto supervisor = trial.add<SupervisorEvent>(
        SupervisorOptions{
            .workers = {{"a", shell("echo a; exit 3"), twice},
                        {"b", shell("printf b; exit 3"), twice}},
            .on_exit =
                [&](const WorkerExit& exit) {
                  ++exits;
                  if (exit.status.code == 3) ++whole_runs;
                },
            .announce = false,
            .on_line = [&](const std::string&, Stream, std::string_view) { ++lines; }},
        trial.once([](const Result<SupervisorEvent::LastExits>& end) { end.value(); }));
    trial.afterwards([&, supervisor] {
      trial.expect(exits == 4 || trial.was_interrupted(), "it did not work");
      trial.expect(lines >= whole_runs, "a line was lost");
      int launches = 0;
      for (const WorkerStatus& worker : supervisor->status()) launches += 1 + worker.restarts;
      trial.expect(exits == launches || trial.has_cancelled(), "on_exit was not once for each run");
    });
  });
}

// It restarts every 20 ms on a socket that it was given, and takes 8 ms over each answer.
TEST(Endings, ADaemonThatRestartsUnderTraffic) {
  const TempDir dir;
  const auto scenario = [&](Trial& trial) {
    const detail::Endpoint endpoint = detail::Endpoint::of(Address{}).value();
    const Fd door = endpoint.open_socket();
    ASSERT_EQ(::bind(door.get(), endpoint.get(), endpoint.size()), 0);
    ASSERT_EQ(::listen(door.get(), 10), 0);
    const Command command{.argv = {"sh", "-c", R"(exec "$0" restart serve 3<&0 </dev/null)",
                                   built("tests/programs/daemon")},
                          .directory = dir.path(),
                          .in = Redirect::from(door)};
    auto& status = trial.keep<ExitStatus>();
    const auto daemon = trial.add<ProcessEvent>(
        command,
        trial.once([&](const Result<ProcessOutput>& end) { status = end.value().status; }));

    auto& answers = trial.keep<int>();
    auto& ask = trial.keep<std::function<void()>>();
    const auto hear = [&, daemon](Fd socket) {
      auto& answer = trial.keep<std::string>();
      const auto client = trial.add<StreamEvent>(std::move(socket), [&, daemon](Result<void> end) {
        if (!end) return;
        trial.expect(answer == "hello" || trial.has_cancelled() || !status.ok(),
                     "a client had a clean end and no answer");
        ++answers < 4 && !trial.was_interrupted() ? ask() : daemon->stop(1h);
      });
      client->on_line([&](std::string_view line) { answer = line; });
      client->write("hello\n");
    };
    ask = [hear, address = detail::address_of(door)] {
      add<ConnectEvent>(address, 60s, [hear](Result<Fd> socket) {
        if (socket) hear(std::move(socket.value()));
      });
    };
    trial.add<TimerEvent>(0s, ask);
    trial.afterwards([&] {
      trial.expect(trial.was_interrupted() || (answers == 4 && status.ok()), "it did not work");
    });
  };
  EXPECT_EQ(fault_at_any_pass(scenario, 100ms), "");
}

}  // namespace
