// Runs the timeline on a program, in a folder of its own.
#pragma once

#include "tests/support/test.hpp"

// The builds in which each callback tells the timeline that it is called.
inline Log watched(const std::string& example) {
  return {built("examples/" + example + ".watched")};
}
inline Log drawn(const std::string& which) {
  return {built("tests/programs/drawn.watched"), which};
}

struct Drawing {
  explicit Drawing(Log argv, const std::string& unlucky_seed = "") {
    argv.insert(argv.begin(), {built("examples/timeline/timeline"), dir.path("run")});
    Command command{argv};
    if (!unlucky_seed.empty()) command.env = {{"UNLUCKY_SEED", unlucky_seed}};
    tool = run_program(command);
  }

  TempDir dir;
  ProcessOutput tool;
  std::string page = dir.path("run.html");
  std::string picture = dir.path("run.svg");
};
