// A daemon that runs inside the test's own process, and whose steps are given in place.
#pragma once

#include <eventloop/daemon/daemon.hpp>

#include "tests/support/test.hpp"

class Scripted : public Daemon {
 public:
  std::function<void()> when_initializing = [] {};
  std::function<void()> when_executing = [this] { shutdown(); };

 private:
  void initialize() override { when_initializing(); }
  void execute() override { when_executing(); }
};

inline Log messages_in(const std::string& log) {
  Log messages;
  for (const std::string& line : lines_of(log)) {
    messages.push_back(line.substr(line.find(": ", 26) + 2));
  }
  return messages;
}

struct InProcess : testing::Test {
  InProcess() { daemon.set_log_file(log_path).set_loop_interval(1ms); }
  Log messages() const { return messages_in(content_of(log_path)); }
  bool has_logged(const std::string& text) const {
    return testing::Value(messages(), Contains(text));
  }

  // Runs one step in each execute(), and then shuts down.
  int run_steps(const std::vector<std::function<void()>>& steps) {
    daemon.when_executing = [&] {
      daemon.iterations() <= steps.size() ? steps[daemon.iterations() - 1]() : daemon.shutdown();
    };
    return daemon.run();
  }

  TempDir dir;
  std::string log_path = dir.path("log");
  Scripted daemon;
};
