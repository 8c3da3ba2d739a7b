// Stage 3: runs a program, passes on what it prints, and says how it ended.
#pragma once

#include "examples/workshop/events/given.hpp"

using Argv = std::vector<std::string>;
using OnOutput = std::function<void(std::string_view bytes)>;
using OnEnd = std::function<void(int error, int status)>;

class Child : public Event {
 public:
  Child(Argv argv, OnOutput on_output, OnEnd on_end)
      : argv_(std::move(argv)), on_output_(std::move(on_output)), on_end_(std::move(on_end)) {}

 private:
  Next tick() override { return Next::done(); }

  Argv argv_;
  OnOutput on_output_;
  OnEnd on_end_;
};
