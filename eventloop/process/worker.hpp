// Keeps one program running: it launches it, waits for it to exit, asks the policy how long to
// wait, and launches it again. It is done when the policy says "no more", or after a stop().
//
//   auto worker = loop.add<Worker>(WorkerPlan{"web", Command{{"./web"}}, Restart::always(1s)},
//                                  WorkerStatus{}, supervisor);
//   worker->restart(5s);
//   worker->stop(5s);
#pragma once

#include "eventloop/process/process_event.hpp"
#include "eventloop/process/restart.hpp"

namespace eventloop {

struct WorkerPlan {
  std::string name;
  Program program;
  Restart restart = Restart::on_failure();
};

struct WorkerStatus {
  std::string name{};
  std::optional<pid_t> pid{};  // Empty while it is down.
  TimePoint since{};           // When it came up, or went down.
  int restarts = 0;
  std::optional<ExitStatus> last_exit{};
};

namespace detail {

class Worker : public Event {
 public:
  // What a worker asks and tells its supervisor.
  class Owner {
   public:
    virtual bool may_launch(const Worker& worker) const = 0;
    virtual void on_launch(const Worker& worker, const std::shared_ptr<ProcessEvent>& process) = 0;
    virtual void on_exit(const Worker& worker, const WorkerExit& exit) = 0;
    virtual void on_end(const Worker& worker) = 0;  // From cleanup().

   protected:
    ~Owner() = default;
  };

  Worker(WorkerPlan plan, WorkerStatus so_far, Owner& owner);

  void restart(Duration grace);  // Stops the program if it is running, and launches it at once.
  void stop(Duration grace);     // For good.
  void abandon();                // Kills the program, and tells the owner nothing more.
  void send_signal_to_group(int signal);

  const std::string& name() const { return status_.name; }
  const WorkerStatus& status() const { return status_; }
  const std::optional<std::system_error>& launch_error() const { return launch_error_; }
  bool is_in_a_run() const { return state_ == State::Running || state_ == State::Exited; }
  bool has_finished() const { return has_finished_; }  // As opposed to having thrown.

  std::string describe() const override { return "worker " + name(); }

 private:
  //             launch()              note_exit()            no restart
  //   Waiting  ---------->  Running  ------------->  Exited  ----------->  Finished
  //    |  ^                                            |                      ^
  //    |  +----- the policy gives a delay -------------+                      |
  //    +-------- stop() ------------------------------------------------------+
  enum class State { Waiting, Running, Exited, Finished };

  // The state says what is. This says what is wanted when the program has exited.
  enum class Wish { FollowPolicy, Restart, Stop };

  Next start() override;
  Next tick() override;
  void trigger() override { has_finished_ = true; }
  void cleanup() noexcept override;

  Next while_waiting();
  void launch();
  void note_exit(const Result<ProcessOutput>& result);
  void decide_what_follows();
  void note_it_is_down();

  WorkerPlan plan_;
  Owner* owner_;
  State state_ = State::Waiting;
  Wish wish_ = Wish::FollowPolicy;
  TimePoint next_launch_;  // While it is Waiting.
  TimePoint launched_at_;
  TimePoint exited_at_;
  std::shared_ptr<ProcessEvent> process_;  // While it is Running.
  bool has_finished_ = false;
  WorkerExit last_exit_;
  std::optional<std::system_error> launch_error_;  // If its last ProcessEvent failed.
  WorkerStatus status_;
};

}  // namespace detail
}  // namespace eventloop
