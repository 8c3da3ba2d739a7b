// A daemon's tasks and workers. They are ordinary events. This class puts their news in the log,
// and remembers them, so that shutdown can give each its own grace.
//
//   children.start_task(loop, Command{{"backup"}}, nullptr);
//   loop.wind_down(children.stop(5s));
#pragma once

#include "eventloop/daemon/log.hpp"
#include "eventloop/process/supervisor_event.hpp"

namespace eventloop::detail {

class Children {
 public:
  // `guarded` calls a function, and deals with an exception from it.
  using Guard = std::function<void(const std::function<void()>&)>;
  Children(Log& log, Guard guarded) : log_(log), guarded_(std::move(guarded)) {}

  std::shared_ptr<ProcessEvent> start_task(EventLoop& loop, Program program,
                                           ProcessEvent::Callback callback);
  std::shared_ptr<SupervisorEvent> start_workers(EventLoop& loop, SupervisorOptions options,
                                                 SupervisorEvent::Callback callback,
                                                 bool output_goes_to_log);

  Duration stop(Duration task_grace);  // Gives the longest grace that any of them has.
  bool have_lost_work() const { return have_lost_work_; }  // One has been killed since.

 private:
  void note_killed(const std::string& task, const EventLoop& loop);
  void report(const ProcessEvent& task, const Result<ProcessOutput>& result);

  Log& log_;
  Guard guarded_;
  std::vector<std::shared_ptr<ProcessEvent>> tasks_;
  std::size_t tasks_to_tidy_at_ = 0;
  std::vector<std::pair<std::shared_ptr<SupervisorEvent>, Duration>>
      supervisors_;  // With its grace.
  bool have_lost_work_ = false;
};

}  // namespace eventloop::detail
