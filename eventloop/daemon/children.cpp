// A Daemon's tasks and workers. Its life cycle is in daemon.cpp.

#include <sstream>

#include "eventloop/daemon/daemon.hpp"

namespace eventloop {

using namespace std::chrono_literals;

std::shared_ptr<ProcessEvent> Daemon::start_task(Program task, ProcessEvent::Callback callback) {
  if (!callback) callback = [this](const Result<ProcessOutput>& result) { log_failure(result); };
  std::erase_if(tasks_, [](const auto& old) { return !old->active(); });
  tasks_.push_back(running_loop().add<ProcessEvent>(std::move(task), std::move(callback)));
  return tasks_.back();
}

void Daemon::log_failure(const Result<ProcessOutput>& task) {
  if (!task) return log(std::string{"a task failed: "} + task.error().what());
  if (task.value().status.ok() || is_shutting_down()) return;
  std::istringstream errors{task.value().err};
  for (std::string line; std::getline(errors, line);) log("[task] " + line);
  log("a task failed: " + to_string(task.value().status));
}

std::shared_ptr<SupervisorEvent> Daemon::start_workers(SupervisorOptions options,
                                                       SupervisorEvent::Callback callback) {
  options.stop_on_signals = false;  // The on_shutdown listeners come first.
  // Their callbacks are guarded, or an exception would leave the workers no grace.
  options.on_exit = [this, announce = std::exchange(options.announce, false),
                     theirs = std::move(options.on_exit)](const WorkerExit& exit) {
    if (announce && detail::is_news(exit, is_shutting_down())) {
      log("worker " + exit.name + ' ' + to_string(exit));
    }
    if (theirs) guarded([&] { theirs(exit); });
  };
  if (options.on_line || (in_background_ && options.output == Output::Forward)) {
    options.on_line = [this, theirs = std::move(options.on_line)](
                          const std::string& name, Stream stream, std::string_view line) {
      if (theirs) return guarded([&] { theirs(name, stream, line); });
      log('[' + name + "] " + std::string{line});  // Our own stdout is /dev/null.
    };
  }
  const std::size_t wanted = callback ? 0 : options.workers.size();
  std::erase_if(supervisors_, [](const auto& old) { return !old->active(); });
  supervisors_.push_back(
      running_loop().add<SupervisorEvent>(std::move(options), std::move(callback)));
  // A worker did not launch, and an exception is on its way: the launcher should wait for that.
  if (supervisors_.back()->running() < wanted) start_up_is_doomed_ = true;
  return supervisors_.back();
}

std::vector<std::shared_ptr<Event>> Daemon::stop_children() {
  const bool skip_grace = stop_signals_heard_ > 1;
  for (const auto& task : tasks_) task->stop(skip_grace ? 0s : task_grace_);
  for (const auto& workers : supervisors_) skip_grace ? workers->stop(0s) : workers->stop();
  std::vector<std::shared_ptr<Event>> children{tasks_.begin(), tasks_.end()};
  children.insert(children.end(), supervisors_.begin(), supervisors_.end());
  return children;
}

}  // namespace eventloop
