// Chapter 11. Write the heart of a supervisor. This one starts its worker again at once, for ever.
//
// - After a failure, wait 1 s. Double that for each further failure in a row.
// - At the fifth failure in a row, give up.
// - A run of a minute or more was a healthy one: if it fails, that is the first failure in a row.
// - A worker that exits with 0 (`status.ok()`) has finished. Leave it.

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
  void exited([[maybe_unused]] const ExitStatus& status, [[maybe_unused]] Duration ran_for) {
    start();
  }

  std::string name_;
};

#include "checks/12_crash_loop.hpp"
