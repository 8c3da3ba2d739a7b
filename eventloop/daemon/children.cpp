#include "eventloop/daemon/children.hpp"

#include <algorithm>
#include <sstream>

namespace eventloop::detail {

std::shared_ptr<ProcessEvent> Children::start_task(EventLoop& loop, Program program,
                                                   ProcessEvent::Callback callback) {
  // Tidying at every start would make a burst of tasks take quadratic time.
  if (tasks_.size() >= tasks_to_tidy_at_) {
    std::erase_if(tasks_, [](const auto& old) { return !old->active(); });
    tasks_to_tidy_at_ = 2 * tasks_.size();
  }
  const auto task = std::make_shared<std::shared_ptr<ProcessEvent>>();  // For its own callback.
  *task = loop.add<ProcessEvent>(
      std::move(program),
      [this, &loop, task, theirs = std::move(callback)](Result<ProcessOutput> result) {
        const bool was_killed = result && result.value().status.signal == SIGKILL;
        if (was_killed && loop.is_winding_down()) note_killed((*task)->describe(), loop);
        if (theirs) return theirs(std::move(result));
        report(**task, result);
      });
  return tasks_.emplace_back(*task);
}

// One that the loop has cut off is on the loop's list, which the daemon logs.
void Children::note_killed(const std::string& task, const EventLoop& loop) {
  have_lost_work_ = true;
  const std::vector<std::string>& listed = loop.unfinished();
  if (std::find(listed.begin(), listed.end(), task) == listed.end()) {
    log_.write("error: cut off: " + task, true);
  }
}

void Children::report(const ProcessEvent& task, const Result<ProcessOutput>& result) {
  if (!result) return log_.write(std::string{"a task failed: "} + result.error().what());
  const ProcessOutput& output = result.value();
  if (output.cut_short) log_.write("cut off: what " + task.describe() + " left running");
  if (output.status.ok()) return;
  std::istringstream errors{output.err};
  for (std::string line; std::getline(errors, line);) log_.write("[task] " + line);
  const bool was_told_to = task.stopping() && !output.cut_short;
  log_.write((was_told_to ? "a task was stopped: " : "a task failed: ") + to_string(output.status));
}

// The user's callbacks are guarded, or an exception would leave the workers no grace.
std::shared_ptr<SupervisorEvent> Children::start_workers(EventLoop& loop, SupervisorOptions options,
                                                         SupervisorEvent::Callback callback,
                                                         bool output_goes_to_log) {
  options.stop_on_signals = false;  // The on_shutdown listeners come first.
  options.on_exit = [this, &loop, theirs = std::move(options.on_exit)](const WorkerExit& exit) {
    if (loop.is_winding_down() && exit.status.signal == SIGKILL) have_lost_work_ = true;
    if (theirs) guarded_([&] { theirs(exit); });
  };
  options.on_announce = [this, theirs = std::move(options.on_announce)](const std::string& name,
                                                                        const std::string& text) {
    if (theirs) return guarded_([&] { theirs(name, text); });
    log_.write("worker " + name + ' ' + text);
  };
  if (options.on_line || (output_goes_to_log && options.output == Output::Forward)) {
    options.on_line = [this, theirs = std::move(options.on_line)](
                          const std::string& name, Stream stream, std::string_view line) {
      if (theirs) return guarded_([&] { theirs(name, stream, line); });
      log_.write('[' + name + "] " + std::string{line});
    };
  }
  std::erase_if(supervisors_, [](const auto& old) { return !old.first->active(); });
  const Duration grace = options.grace;
  auto supervisor = loop.add<SupervisorEvent>(std::move(options), std::move(callback));
  supervisors_.emplace_back(supervisor, grace);
  return supervisor;
}

// Even those in the background are waited for.
Duration Children::stop(Duration task_grace) {
  for (const auto& task : tasks_) {
    task->keep_loop_alive(true);
    task->stop(task_grace);
  }
  Duration longest = task_grace;
  for (const auto& [supervisor, grace] : supervisors_) {
    supervisor->keep_loop_alive(true);
    if (supervisor->active()) longest = std::max(longest, grace);
  }
  return longest;
}

}  // namespace eventloop::detail
