// Stage 5: keeps one program running.
#pragma once

#include "4_stopping.hpp"

class Supervisor : public Event {
 public:
  Supervisor(Argv argv, OnOutput on_output, OnEnd on_end)
      : argv_(std::move(argv)), on_output_(std::move(on_output)), on_end_(std::move(on_end)) {}

  void stop(Duration /*grace*/) {}

 private:
  Next tick() override { return Next::done(); }

  Argv argv_;
  OnOutput on_output_;
  OnEnd on_end_;
};
