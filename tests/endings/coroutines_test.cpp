#include <eventloop/coroutines/coroutines.hpp>

#include "tests/endings/scenario.hpp"

namespace {

// A task that throws has said that it failed. One that returns must have its whole result.
struct Outcome {
  std::optional<std::string> result;
  int locals = 0;
};

Task<> note_outcome(Task<std::string> task, Outcome& outcome) {
  const std::shared_ptr<int> local{&++outcome.locals, [](int* count) { --*count; }};
  try {
    outcome.result = co_await task;
  } catch (const std::system_error&) {
  }
}

void expect_all_or_nothing(Trial& trial, Task<std::string> task, const std::string& whole) {
  auto& outcome = trial.keep<Outcome>();
  trial.add<TaskEvent>(note_outcome(std::move(task), outcome), trial.once([] {}));
  trial.afterwards([&, whole] {
    trial.expect(outcome.result || trial.was_interrupted(), "it did not work");
    trial.expect(outcome.result.value_or(whole) == whole, "part of it was a success");
    trial.expect(outcome.locals == 0, "a coroutine's local was not destroyed");
  });
}

Task<> echo_framed(Connection& client) {
  while (co_await client.has_more()) {
    const std::size_t size = std::stoul((co_await client.read_line()).value());
    co_await client.write(co_await client.read_exactly(size));
  }
}

Task<std::string> ask_framed(std::shared_ptr<ServerEvent> server, std::string text) {
  const Address address = server->address();
  Connection connection = co_await connect_to(address, 60s);
  co_await connection.write(std::to_string(text.size()) + '\n' + text);
  std::string answer = co_await connection.read_exactly(text.size());
  co_await connection.close();
  server->cancel();
  co_return answer;
}

TEST(Endings, ACoroutineServerAndItsClient) {
  const std::string text = random_bytes(300'000);
  isolated([&] {  // The server reports each client that is cut off.
    expect_every_ending_to_be_right([&](Trial& trial) {
      expect_all_or_nothing(trial, ask_framed(trial.add<ServerEvent>(Address{}, echo_framed), text),
                            text);
    });
  });
}

Task<> send_and_return(Connection connection, std::string text) { co_await connection.write(text); }

Task<std::string> read_to_the_end(Connection connection) {
  std::string text;
  while (co_await connection.has_more()) text += co_await connection.read_some();
  for (std::string more; !(more = co_await connection.read_some()).empty();) text += more;
  co_return text;
}

TEST(Endings, AWriterThatReturnsBeforeAllIsSent) {
  const std::string text = random_bytes(250'000);
  expect_every_ending_to_be_right([&](Trial& trial) {
    Pipe pipe = make_pipe();
    auto& outcome = trial.keep<Outcome>();
    trial.add<TaskEvent>(send_and_return(Connection{std::move(pipe.write_end)}, text));
    trial.add<TaskEvent>(
        note_outcome(read_to_the_end(Connection{std::move(pipe.read_end)}), outcome));
    trial.afterwards([&] {
      const bool has_failed = !outcome.result || !trial.thrown().empty() || trial.has_cancelled();
      trial.expect(has_failed ? trial.was_interrupted() : outcome.result == text,
                   "bytes were lost");
    });
  });
}

Task<std::string> output_of(Command command) {
  const ProcessOutput child = co_await run_child(command);
  if (!child.status.ok()) throw std::system_error(ECANCELED, std::generic_category());
  co_return child.out;
}

Task<std::string> nested_races(std::string path) {
  const Command quick{{"echo", "child"}};
  const Command slow{{"sleep", "1000"}};
  const std::vector<std::string> parts =
      co_await all(race(output_of(quick), output_of(slow)), read_file(path));
  const std::optional<std::string> late = co_await within(1ms, output_of(slow));
  co_return parts[0] + parts[1] + late.value_or("");
}

TEST(Endings, RacesWithinRaces) {
  const TempDir dir;
  const std::string path = dir.write("notes", "file");
  expect_every_ending_to_be_right(
      [&](Trial& trial) { expect_all_or_nothing(trial, nested_races(path), "child\nfile"); });
}

}  // namespace
