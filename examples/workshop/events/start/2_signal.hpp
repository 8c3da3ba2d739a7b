// Stage 2: turns a signal into an ordinary callback.
#pragma once

#include "examples/workshop/events/given.hpp"

class SignalWatcher : public Event {
 public:
  SignalWatcher(int signal, std::function<void()> on_signal)
      : signal_(signal), on_signal_(std::move(on_signal)) {}

 private:
  Next tick() override { return Next::done(); }

  int signal_;
  std::function<void()> on_signal_;
};
