#include "eventloop/process/supervisor_event.hpp"

#include <algorithm>

#include "eventloop/core/event_loop.hpp"
#include "eventloop/support/callback.hpp"
#include "eventloop/support/errors.hpp"

namespace eventloop {

using namespace std::chrono_literals;

// ---- A set of workers. Each is an Event that keeps its own program running: see worker.cpp.

// So a restart needs no tick of ours. We only print what they say, and wait until none is left.
Next SupervisorEvent::tick() {
  const Next room_for_output = pass_on_output();  // A wait, if our stdout is full.
  if (!at_work_.empty()) return Next::when_woken() | room_for_output;  // on_end() wakes us.
  return forwarder_.finish(loop().now());  // Done, once the last of their lines is written.
}

void SupervisorEvent::set_to_work(Entry& entry) {
  Worker::Owner& owner = *this;  // To a worker, that is all that we are.
  entry.worker = loop().add<Worker>(entry.plan, entry.status(), owner);
  at_work_.emplace(entry.plan.name, entry.worker);
}

void SupervisorEvent::stop(Delay grace) {
  if (!active()) return;
  stopping_ = true;
  for (const auto& [name, worker] : at_work_) worker->stop(grace);
  forwarder_.end_by(detail::after(loop().now(), grace));
  wake();
}

// ---- What the workers ask and tell us.

// An older worker of that name may still hold a port or a lock. And a reader of our output who is
// far behind must catch up first, or restarts could fill our memory.
bool SupervisorEvent::may_launch(const Worker& worker) const {
  const auto [first, last] = at_work_.equal_range(worker.name());
  const auto is_in_a_run = [](const auto& entry) { return entry.second->is_in_a_run(); };
  return active() && std::none_of(first, last, is_in_a_run) && !forwarder_.is_far_behind();
}

void SupervisorEvent::on_launch(const Worker& worker,
                                const std::shared_ptr<ProcessEvent>& process) {
  if (options_.output == Output::Forward) return forwarder_.begin_run(worker.name(), process);
  kept_.begin_run(worker.name(), listed_.at(worker.name()).order, *process);
}

void SupervisorEvent::on_exit(const Worker& worker, const WorkerExit& exit) {
  // Its last words go first, for a callback may end the program.
  if (options_.output == Output::Forward) forwarder_.end_run(exit.name);
  if (options_.output == Output::Keep) kept_.end_run(exit.name);
  if (&worker == could_not_start_) {
    return fail(detail::in_context("worker " + exit.name, *worker.launch_error()));
  }
  if (options_.announce && active()) announce(exit);
  if (options_.on_exit && active()) options_.on_exit(exit);
}

void SupervisorEvent::on_end(const Worker& worker) {
  // Usually it is the only one of its name. If not, another may have been waiting for this end.
  auto place = at_work_.equal_range(worker.name()).first;
  while (place->second.get() != &worker) ++place;
  place = at_work_.erase(place);
  if (place != at_work_.end() && place->first == worker.name()) place->second->wake();
  wake();
  // If a callback of the user's has thrown in that worker's turn, that ends all of them.
  if (!worker.has_finished()) cancel();
}

Next SupervisorEvent::pass_on_output() {
  forwarder_.flush();
  if (forwarder_.reader_has_gone() && !stopping_) stop();  // As in `our_program | head`.
  if (kept_.overflow()) fail(*kept_.overflow());
  return forwarder_.when_writable();
}

// Obeying our SIGTERM is no news, and nor is a clean exit that ends the supervisor too.
void SupervisorEvent::announce(const WorkerExit& exit) {
  const ExitStatus& status = exit.status;
  constexpr int shell_code_for_sigterm = 128 + SIGTERM;  // A shell reports signal N as 128 + N.
  const bool obeyed =
      status.ok() || status.signal == SIGTERM || status.code == shell_code_for_sigterm;
  const bool ends_it_all_cleanly = status.ok() && at_work_.size() == 1;
  const bool is_expected = exit.stopped ? obeyed : ends_it_all_cleanly;
  if (is_expected && !exit.restart_in && !exit.cut_short) return;
  if (options_.on_announce) return options_.on_announce(exit.name, to_string(exit));
  if (options_.output == Output::Forward) forwarder_.say(exit.name, to_string(exit));
}

// ---- The rest of an event's life.

SupervisorEvent::SupervisorEvent(SupervisorOptions options, Callback callback)
    : options_(std::move(options)), callback_(std::move(callback)) {
  options_.grace = Delay{options_.grace};  // Throws if it is negative.
  if (options_.on_line && options_.output == Output::Keep) {
    throw std::invalid_argument("kept output does not go to on_line: choose one of the two");
  }
}

Next SupervisorEvent::start() {
  std::vector<Entry*> first;  // All are checked before any is launched.
  for (WorkerPlan& plan : std::exchange(options_.workers, {})) {
    first.push_back(&enlist(std::move(plan)));
  }
  if (options_.output == Output::Forward) forwarder_.open(std::move(options_.on_line));
  watch_signals();
  for (Entry* entry : first) {
    if (stopping_) break;
    set_to_work(*entry);
    if (entry->worker->status().pid) continue;  // It launches at once, so no pid means failure.
    could_not_start_ = entry->worker.get();     // on_exit() will get the reason.
    stop();
  }
  wake();  // With no workers, nothing else would.
  return Next::when_woken();
}

void SupervisorEvent::watch_signals() {
  const auto stop_workers = [this](bool at_once) { at_once ? stop_now() : stop(); };
  const auto signal_workers = [this](int signal) {
    for (const auto& [name, worker] : at_work_) worker->send_signal_to_group(signal);
  };
  if (options_.stop_on_signals) signals_.on_stop(stop_workers);
  signals_.on_ctrl_z(signal_workers);
  try {
    signals_.watch(loop());
  } catch (const std::system_error& error) {
    fail(error);
  }
}

void SupervisorEvent::trigger() {
  if (!error_) error_ = forwarder_.loss();
  if (error_) return detail::deliver<LastExits>(callback_, *error_);
  LastExits exits;
  for (const WorkerStatus& worker : status()) {
    if (worker.last_exit) exits[worker.name] = *worker.last_exit;
  }
  detail::deliver<LastExits>(callback_, std::move(exits));
}

void SupervisorEvent::cleanup() noexcept {
  signals_.cancel();
  for (const auto& [name, worker] : std::exchange(at_work_, {})) {
    worker->abandon();
    kept_.end_run(name);
  }
  forwarder_.close();
  // What may hold the user's captures goes. What status() and read() need stays.
  for (auto& [name, entry] : listed_) entry.plan = {name, Command{}, Restart::never()};
  options_ = {.output = options_.output};
  callback_ = nullptr;
}

bool SupervisorEvent::cut_off() {
  const bool kills = running() > 0;
  if (kills && !callback_) {
    fail(detail::cut_off_error(describe()));  // A callback sees the statuses.
  }
  stop_now();
  return kills || !forwarder_.empty();
}

void SupervisorEvent::fail(const std::system_error& error) {
  if (!error_) error_ = error;
  if (!stopping_) stop();
}

// ---- The rest of what users call.

void SupervisorEvent::stop_now() {
  stop(0s);
  forwarder_.lose_patience();
}

bool SupervisorEvent::add_worker(WorkerPlan plan) {
  if (!active() || stopping_) return false;
  set_to_work(enlist(std::move(plan)));
  return true;
}

bool SupervisorEvent::restart_worker(const std::string& name) {
  require_listed(name);
  if (!active() || stopping_) return false;
  Entry& entry = listed_.at(name);
  if (entry.worker->active()) {
    entry.worker->restart(options_.grace);
  } else {
    set_to_work(entry);
  }
  return true;
}

void SupervisorEvent::remove_worker(const std::string& name) {
  require_listed(name);
  const std::shared_ptr<Worker> worker = listed_.at(name).worker;
  listed_.erase(name);
  if (worker && worker->active()) worker->stop(options_.grace);
}

std::vector<WorkerStatus> SupervisorEvent::status() const {
  std::map<std::size_t, const Entry*> in_order;
  for (const auto& [name, entry] : listed_) in_order[entry.order] = &entry;
  std::vector<WorkerStatus> all;
  all.reserve(in_order.size());
  for (const auto& [order, entry] : in_order) all.push_back(entry->status());
  return all;
}

std::size_t SupervisorEvent::running() const {
  const auto is_up = [](const auto& entry) { return entry.second->status().pid.has_value(); };
  return static_cast<std::size_t>(std::count_if(at_work_.begin(), at_work_.end(), is_up));
}

SupervisorEvent::Entry& SupervisorEvent::enlist(WorkerPlan plan) {
  const std::string name = plan.name;
  if (name.empty() || name.find_first_of("\r\n") != std::string::npos) {
    throw std::invalid_argument("a worker's name must be one line of text, and not empty");
  }
  if (listed_.contains(name)) {
    throw std::invalid_argument("two workers are named " + name + ": give each its own");
  }
  if (const Command* const command = std::get_if<Command>(&plan.program)) detail::check(*command);
  return listed_.emplace(name, Entry{std::move(plan), added_++, loop().now()}).first->second;
}

void SupervisorEvent::require_listed(const std::string& name) const {
  if (listed_.contains(name)) return;
  throw std::invalid_argument("no worker is named " + name + ": status() lists them");
}

detail::KeptOutput& SupervisorEvent::kept() {
  if (options_.output == Output::Keep) return kept_;
  throw std::logic_error("output is being forwarded: to read it, set .output = Output::Keep");
}

// What a removed worker printed can still be had, from on_exit above all.
std::string SupervisorEvent::take_bytes(const std::string& name, Stream stream) {
  if (!kept().holds(name) && !at_work_.contains(name)) require_listed(name);
  return kept_.take_bytes(name, stream);
}

}  // namespace eventloop
