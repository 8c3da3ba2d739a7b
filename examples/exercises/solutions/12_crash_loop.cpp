// A solution to ../12_crash_loop.cpp.

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

// The check has this: a pretend child process, so that hours of crashes take no time.
using OnExit = std::function<void(const ExitStatus& status, Duration ran_for)>;
void run_worker(const std::string& name, const OnExit& on_exit);

class Supervisor {
 public:
  explicit Supervisor(std::string name) : name_(std::move(name)) {}

  void start() {
    run_worker(name_,
               [this](const ExitStatus& status, Duration ran_for) { exited(status, ran_for); });
  }

 private:
  void exited(const ExitStatus& status, Duration ran_for) {
    if (status.ok()) return;
    if (ran_for >= 1min) failures_ = 0;
    ++failures_;
    if (failures_ == 5) return;
    delay_ = failures_ == 1 ? 1s : delay_ * 2;
    add<TimerEvent>(delay_, [this] { start(); });
  }

  std::string name_;
  int failures_ = 0;  // In a row.
  Duration delay_{};
};

#include "../checks/12_crash_loop.hpp"
