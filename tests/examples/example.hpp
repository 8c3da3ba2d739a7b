// Runs the programs in examples/. With EXAMPLE_RUNNER set, as to valgrind or gdb, it runs them in
// that.
#pragma once

#include <iterator>
#include <sstream>

#include "tests/support/server.hpp"
#include "tests/support/test.hpp"

using testing::EndsWith;

inline std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

// Never in a runner, which takes time and has messages and memory of its own.
inline Command plain(const std::string& name, const Log& arguments = {}) {
  Command command{{built("examples/" + name)}};
  command.argv.insert(command.argv.end(), arguments.begin(), arguments.end());
  return command;
}

inline Command example(const std::string& name, const Log& arguments = {}) {
  const char* const runner = std::getenv("EXAMPLE_RUNNER");
  std::istringstream words{runner != nullptr ? runner : ""};
  Command command = plain(name, arguments);
  command.argv.insert(command.argv.begin(), std::istream_iterator<std::string>{words}, {});
  return command;
}

// One that goes on until it is told to stop.
class Running {
 public:
  explicit Running(const Command& command) {
    child =
        loop.add<ProcessEvent>(command, [this](const auto& end) { status = end.value().status; });
    child->on_bytes([this](Stream, std::string_view bytes) { output += bytes; });
  }

  void await(const std::string& text) {
    run_until(loop, [&] { return output.find(text) != std::string::npos || !child->active(); });
    EXPECT_THAT(output, HasSubstr(text));
  }

  void end_with(int signal = SIGINT) {
    child->send_signal(signal);
    await_success();
  }

  void await_success() {
    loop.run();
    EXPECT_TRUE(status.ok()) << status << '\n' << output;
    EXPECT_THAT(output, Not(HasSubstr("a write() was dropped")));
  }

  std::string output;
  ExitStatus status;
  std::shared_ptr<ProcessEvent> child;
  EventLoop loop;
};
