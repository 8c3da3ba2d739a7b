// Stage 5: keeps one program running.
#pragma once

#include "4_stopping.hpp"

class Supervisor : public Event {
 public:
  Supervisor(Argv argv, OnOutput on_output, OnEnd on_end)
      : argv_(std::move(argv)), on_output_(std::move(on_output)), on_end_(std::move(on_end)) {}

  void stop(Duration grace) {
    is_wanted_ = false;
    if (job_) job_->stop(grace);
    wake();
  }

 private:
  static constexpr Duration first_pause = 100ms;
  static constexpr Duration longest_pause = 5s;
  static constexpr Duration healthy_run = 10s;

  Next tick() override {
    if (job_) return Next::when_woken();
    if (!is_wanted_) return Next::done();
    if (loop().now() < next_start_) return Next::at(next_start_);
    start_job();
    return Next::when_woken();
  }

  // The job may get one more tick between our cancel() and our cleanup(), so these ask active().
  void start_job() {
    const auto on_output = [this](std::string_view bytes) {
      if (active()) on_output_(bytes);
    };
    const auto on_end = [this](int error, int status) {
      if (active()) job_ended(error, status);
    };
    last_start_ = loop().now();
    job_ = loop().add<Job>(argv_, on_output, on_end);
  }

  void job_ended(int error, int status) {
    job_ = nullptr;
    if (error == 0 && status == 0) is_wanted_ = false;
    if (loop().now() - last_start_ >= healthy_run) pause_ = first_pause;
    next_start_ = loop().now() + pause_;
    pause_ = std::min(2 * pause_, longest_pause);
    wake();
    on_end_(error, status);
  }

  void cleanup() noexcept override {
    if (job_) job_->cancel();
    job_ = nullptr;
    on_output_ = nullptr;
    on_end_ = nullptr;
  }

  Argv argv_;
  OnOutput on_output_;
  OnEnd on_end_;
  std::shared_ptr<Job> job_;  // Null between runs.
  bool is_wanted_ = true;
  Duration pause_ = first_pause;
  TimePoint last_start_;
  TimePoint next_start_;
};
