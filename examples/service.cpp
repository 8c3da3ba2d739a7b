// A daemon with a plugin, two supervised workers, and a task in each beat. Ctrl-C ends it.
// Usage: service [PID_FILE LOG_FILE]; given these, it goes to the background.

#include <iostream>
#include <thread>

#include <eventloop/daemon/daemon.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

class Uptime : public Daemon::Plugin {
  void set_up(Daemon& daemon) override {
    daemon.on_signal(SIGUSR1, [this, &daemon](int) { report(daemon); });
  }
  void tear_down(Daemon& daemon) override { report(daemon); }

  void report(Daemon& daemon) const {
    daemon.log("up for " + std::to_string((std::chrono::steady_clock::now() - began_) / 1s) + " s");
  }
  TimePoint began_ = std::chrono::steady_clock::now();
};

class Service : public Daemon {
  void initialize() override {
    const Fork work{[this](const StopFlag& stop) {
      log("worker ready");
      while (!stop.requested()) std::this_thread::sleep_for(100ms);
      log("worker leaving");
    }};
    start_workers({.workers = {{"first", work}, {"second", work}}});
  }

  void execute() override {
    start_task(Fork{[] { std::cout << std::filesystem::space("/").available / 1'000'000; }},
               [this](Result<ProcessOutput> task) {
                 if (task.value().status.ok()) log(task.value().out + " MB free");
               });
  }
};

int main(int argc, char** argv) {
  Service service;
  if (argc > 2) service.set_daemonize(true).set_pid_file(argv[1]).set_log_file(argv[2]);
  return service.set_loop_interval(2s).add_plugin(std::make_shared<Uptime>()).run();
}
