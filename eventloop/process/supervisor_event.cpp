#include "eventloop/process/supervisor_event.hpp"

#include <algorithm>

#include "eventloop/core/event_loop.hpp"
#include "eventloop/process/detail/executable.hpp"
#include "eventloop/support/callback.hpp"
#include "eventloop/support/errors.hpp"

namespace eventloop {

using namespace std::chrono_literals;

// ---- The event

SupervisorEvent::SupervisorEvent(SupervisorOptions options, Callback callback)
    : options_(std::move(options)), callback_(std::move(callback)) {
  options_.grace = Delay{options_.grace};
  if (options_.on_line && options_.output == Output::Keep) {
    throw std::invalid_argument("kept output does not go to on_line: choose one of the two");
  }
}

Next SupervisorEvent::start() {
  std::vector<WorkerPtr> first;
  for (auto& plan : std::exchange(options_.workers, {})) first.push_back(enlist(std::move(plan)));
  if (options_.output == Output::Forward) forwarder_.open();
  watch_signals();
  for (const WorkerPtr& worker : first) {
    if (stopping_) break;
    start_afresh(worker);
    start_failed_ = !worker->process->running();  // Why, arrives in note_exit().
    if (start_failed_) stop();
  }
  wake();  // With no workers, nothing else would.
  return Next::when_woken();
}

void SupervisorEvent::watch_signals() {
  const auto send_to_workers = [this](int signal) {
    for (const auto& [name, worker] : running_) worker->process->send_signal_to_group(signal);
  };
  try {
    if (options_.stop_on_signals) {
      signals_.on_stop(loop(), [this](bool at_once) { at_once ? stop_now() : stop(); });
    }
    signals_.on_ctrl_z(loop(), send_to_workers);
  } catch (const std::system_error& error) {
    fail(error);
  }
}

Next SupervisorEvent::tick() {
  for (const auto& [worker, stream] : std::exchange(heard_, {})) pass_on_lines(*worker, stream);
  for (const WorkerPtr& worker : whose_turn_it_is()) {
    if (active()) advance(worker);  // A callback may cancel us.
  }
  flush();
  if (!has_work()) return finish_output();
  const TimePoint next_turn = agenda_.empty() ? detail::never : agenda_.begin()->second->time;
  return Next::at(next_turn) | forwarder_.when_writable();
}

void SupervisorEvent::trigger() {
  if (outcome_) outcome_ = forwarder_.outcome();
  if (!outcome_) return detail::deliver<LastExits>(callback_, outcome_.error());
  LastExits exits;
  for (const auto& [name, worker] : workers_) {
    if (worker->status.last_exit) exits[name] = *worker->status.last_exit;
  }
  detail::deliver<LastExits>(callback_, std::move(exits));
}

void SupervisorEvent::cleanup() noexcept {
  signals_.cancel();
  for (const auto& [name, worker] : std::exchange(running_, {})) {
    worker->process->cancel();
    end_run(worker);
  }
  for (const auto& [worker, stream] : std::exchange(heard_, {})) pass_on_lines(*worker, stream);
  forwarder_.close();
  agenda_.clear();
  for (const auto& [name, worker] : workers_) worker->plan = {name, Command{}, Restart::never()};
  options_ = {.output = options_.output};
  callback_ = nullptr;
}

void SupervisorEvent::wind_down() {
  if (!stopping_) stop();
}

// ---- The life of a worker

std::vector<SupervisorEvent::WorkerPtr> SupervisorEvent::whose_turn_it_is() const {
  std::vector<WorkerPtr> batch;
  for (const auto& [key, worker] : agenda_) {
    if (worker->time > loop().now()) break;
    batch.push_back(worker);
  }
  return batch;
}

void SupervisorEvent::advance(const WorkerPtr& worker) {
  switch (worker->state) {
    case State::Exited:
      handle_exit(worker);
      if (active()) advance(worker);  // Its restart may be due at once.
      break;
    case State::Due:
      launch_if_due(worker);
      break;
    case State::Running:
    case State::Finished:
      break;
  }
}

// Every change of state comes through here, which keeps the agenda true.
void SupervisorEvent::enter(const WorkerPtr& worker, State state, TimePoint time) {
  agenda_.erase({worker->time, worker->order});
  worker->state = state;
  worker->time = time;
  if (state == State::Due || state == State::Exited) agenda_[{time, worker->order}] = worker;
}

void SupervisorEvent::launch_if_due(const WorkerPtr& worker) {
  const TimePoint now = loop().now();
  if (now < worker->time) return;
  // The one that it replaces may still hold a port or a lock. That one's exit will make it due.
  if (running_.contains(worker->plan.name)) return enter(worker, State::Due, detail::never);
  // What a run leaves in its pipe is always taken, so restarts could fill our memory.
  if (forwarder_.is_far_behind()) return enter(worker, State::Due, now + 100ms);

  worker->process = loop().add<ProcessEvent>(
      worker->plan.program,
      [this, worker](const Result<ProcessOutput>& result) { note_exit(worker, result); });
  worker->process->keep_loop_alive(false);
  worker->process->on_bytes([this, worker](Stream stream, std::string_view bytes) {
    note_output(worker, stream, bytes);
  });
  enter(worker, State::Running, now);
  running_[worker->plan.name] = worker;
  worker->wish = Wish::FollowPolicy;
  if (worker->status.last_exit) ++worker->status.restarts;
  if (!worker->process->running()) return;
  worker->status.pid = worker->process->pid();
  worker->status.since = now;
}

// This runs in the ProcessEvent's turn, so it only takes notes. An exception from user code here
// would end that event and not us.
void SupervisorEvent::note_exit(const WorkerPtr& worker, const Result<ProcessOutput>& result) {
  const std::string& name = worker->plan.name;
  const TimePoint now = loop().now();
  wake();
  running_.erase(name);
  end_run(worker);
  if (!result && start_failed_) {
    enter(worker, State::Finished, now);
    return fail(detail::in_context("worker " + name, result.error()));
  }

  WorkerExit exit{.name = name};
  if (result) {
    exit.status = result.value().status;
    exit.stopped = worker->wish != Wish::FollowPolicy;
    exit.cut_short = result.value().cut_short;
  } else {
    exit.status = {.code = 127, .exception_text = result.error().what()};
  }
  if (!exit.stopped) {
    exit.failures =
        worker->plan.restart.count_failures(worker->exit.failures, exit.status, now - worker->time);
  }
  worker->exit = exit;
  worker->status.last_exit = exit.status;
  enter(worker, State::Exited, now);

  const auto successor = workers_.find(name);
  if (successor != workers_.end() && successor->second->state == State::Due) {
    enter(successor->second, State::Due, now);
  }
}

void SupervisorEvent::end_run(const WorkerPtr& worker) {
  worker->process = nullptr;
  if (worker->status.pid) worker->status.since = loop().now();
  worker->status.pid.reset();
  kept_.end_run(worker->plan.name);
  for (auto& [stream, lines] : worker->lines) {
    lines.end_input();
    heard_.emplace_back(worker, stream);
  }
}

void SupervisorEvent::handle_exit(const WorkerPtr& worker) {
  flush();  // Its last words go first, for a callback may end the program.
  WorkerExit exit = worker->exit;
  worker->lines.clear();
  last_to_exit_ = exit.name;
  if (worker->wish == Wish::FollowPolicy) worker->plan.restart.decide(exit);
  // Not `else`: a policy of the user's own may have changed the wish.
  if (worker->wish == Wish::Stop) exit.restart_in.reset();
  if (worker->wish == Wish::Restart) {
    exit.restart_in = 0s;
    exit.gave_up = false;
  }
  enter(worker, exit.restart_in ? State::Due : State::Finished,
        detail::after(worker->time, exit.restart_in.value_or(0s)));
  if (options_.announce && active()) announce(exit);
  if (options_.on_exit && active()) options_.on_exit(exit);
}

// Obeying our SIGTERM is no news, and nor is a clean exit that ends the supervisor too.
void SupervisorEvent::announce(const WorkerExit& exit) {
  const ExitStatus& status = exit.status;
  const bool obeyed = status.ok() || status.signal == SIGTERM || status.code == 128 + SIGTERM;
  const bool is_expected = exit.stopped ? obeyed : status.ok() && !has_work();
  if (is_expected && !exit.restart_in && !exit.cut_short) return;
  if (options_.on_announce) return options_.on_announce(exit.name, to_string(exit));
  if (options_.output == Output::Forward) forwarder_.say(exit.name, to_string(exit));
  flush();
}

// ---- What the user may ask for

bool SupervisorEvent::add_worker(SupervisorOptions::Worker plan) {
  if (!active() || stopping_) return false;
  start_afresh(enlist(std::move(plan)));
  return true;
}

bool SupervisorEvent::restart_worker(const std::string& name) {
  const WorkerPtr worker = find(name);
  if (!active() || stopping_) return false;
  worker->wish = Wish::Restart;
  if (worker->state == State::Running) worker->process->stop(options_.grace);
  if (worker->state == State::Due || worker->state == State::Finished) start_afresh(worker);
  return true;
}

void SupervisorEvent::remove_worker(const std::string& name) {
  const WorkerPtr worker = find(name);
  workers_.erase(worker->plan.name);
  if (!active()) return;
  retire(worker);
  if (worker->state == State::Running) worker->process->stop(options_.grace);
}

void SupervisorEvent::stop(Delay grace) {
  if (!active()) return;
  const TimePoint end = detail::after(loop().now(), grace);
  if (stopping_ && end >= end_of_grace_) return;
  stopping_ = true;
  end_of_grace_ = end;
  for (const auto& [name, worker] : workers_) retire(worker);
  for (const auto& [name, worker] : running_) worker->process->stop(grace);
  forwarder_.allow_last_words();
  wake();
}

void SupervisorEvent::stop_now() {
  patience_ = 0s;
  stop(0s);
  wake();
}

std::vector<WorkerStatus> SupervisorEvent::status() const {
  std::map<std::size_t, const Worker*> in_order;
  for (const auto& [name, worker] : workers_) in_order[worker->order] = worker.get();
  std::vector<WorkerStatus> all;
  all.reserve(in_order.size());
  for (const auto& [order, worker] : in_order) all.push_back(worker->status);
  return all;
}

std::size_t SupervisorEvent::running() const {
  const auto is_up = [](const auto& entry) { return entry.second->status.pid.has_value(); };
  return static_cast<std::size_t>(std::count_if(running_.begin(), running_.end(), is_up));
}

SupervisorEvent::WorkerPtr SupervisorEvent::enlist(SupervisorOptions::Worker plan) {
  const std::string name = plan.name;
  if (name.empty() || name.find_first_of("\r\n") != std::string::npos) {
    throw std::invalid_argument("a worker's name must be one line of text, and not empty");
  }
  if (workers_.contains(name)) {
    throw std::invalid_argument("two workers are named " + name + ": give each its own");
  }
  if (const auto* command = std::get_if<Command>(&plan.program)) detail::check(*command);
  workers_[name] = std::make_shared<Worker>(Worker{
      .plan = std::move(plan), .order = added_++, .status = {.name = name, .since = loop().now()}});
  return workers_[name];
}

SupervisorEvent::WorkerPtr SupervisorEvent::find(const std::string& name) const {
  if (workers_.contains(name)) return workers_.at(name);
  throw std::invalid_argument("no worker is named " + name + ": status() lists them");
}

void SupervisorEvent::start_afresh(const WorkerPtr& worker) {
  worker->exit.failures = 0;
  enter(worker, State::Due, loop().now());
  launch_if_due(worker);
  wake();
}

void SupervisorEvent::retire(const WorkerPtr& worker) {
  worker->wish = Wish::Stop;
  if (worker->state == State::Due) enter(worker, State::Finished, loop().now());
  wake();
}

void SupervisorEvent::fail(const std::system_error& error) {
  if (outcome_) outcome_ = error;
  stop();
}

// ---- What the workers print

// In the ProcessEvent's turn, like note_exit().
void SupervisorEvent::note_output(const WorkerPtr& worker, Stream stream, std::string_view bytes) {
  if (options_.output == Output::Keep) {
    const Result<void> added = kept_.add(worker->plan.name, worker->order, stream, bytes);
    if (!added) fail(added.error());
    return;
  }
  worker->lines[stream].append_cutting_at_cr(bytes);
  heard_.emplace_back(worker, stream);
  wake();
}

void SupervisorEvent::pass_on_lines(Worker& worker, Stream stream) {
  detail::LineBuffer& lines = worker.lines[stream];
  if (!options_.on_line) {
    forwarder_.add(worker.plan.name, stream, lines);
    if (worker.process) forwarder_.hold_back(worker.process, stream);
    return;
  }
  while (const std::optional<std::string_view> line = lines.take()) {
    if (active()) options_.on_line(worker.plan.name, stream, *line);
  }
}

// Like any filter, we end when the reader has gone.
void SupervisorEvent::flush() {
  forwarder_.flush(loop().now());
  if (forwarder_.reader_has_gone()) stop();
}

// A slow reader loses nothing. But after a stop, one that has stalled must not keep us for ever.
Next SupervisorEvent::finish_output() {
  const TimePoint now = loop().now();
  const TimePoint look_again =
      now < end_of_grace_ ? end_of_grace_ : forwarder_.give_up_if_stalled(now, patience_);
  return forwarder_.empty() ? Next::done() : Next::at(look_again) | forwarder_.when_writable();
}

detail::KeptOutput& SupervisorEvent::kept() {
  if (options_.output == Output::Keep) return kept_;
  throw std::logic_error("output is being forwarded: to read it, set .output = Output::Keep");
}

// What a removed worker printed can still be had, from on_exit above all.
std::string SupervisorEvent::take_bytes(const std::string& name, Stream stream) {
  if (!kept().holds(name) && !running_.contains(name) && name != last_to_exit_) find(name);
  return kept_.take_bytes(name, stream);
}

}  // namespace eventloop
