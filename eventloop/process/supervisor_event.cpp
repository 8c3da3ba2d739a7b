#include "eventloop/process/supervisor_event.hpp"

#include <set>

#include "eventloop/core/event_loop.hpp"
#include "eventloop/events/signal_event.hpp"
#include "eventloop/support/callback.hpp"
#include "eventloop/support/errors.hpp"

namespace eventloop {
namespace {

using namespace std::chrono_literals;

// When the reader of our output falls behind, first the workers' output waits. Then restarts do
// too, because what a worker leaves in its pipe is always taken.
constexpr std::size_t backlog_that_pauses = std::size_t{1} << 20U;
constexpr std::size_t backlog_that_delays = 16 * backlog_that_pauses;

}  // namespace

SupervisorEvent::SupervisorEvent(SupervisorOptions options, Callback callback)
    : options_(std::move(options)), callback_(std::move(callback)) {
  options_.grace = Delay{options_.grace};
  if (options_.on_line && options_.output == Output::Keep) {
    throw std::invalid_argument("kept output does not go to on_line: choose one of the two");
  }
  std::set<std::string> names;
  for (const SupervisorOptions::Worker& worker : options_.workers) {
    if (worker.name.empty() || worker.name.find_first_of("\r\n") != std::string::npos) {
      throw std::invalid_argument("a worker's name must be one line of text, and not empty");
    }
    if (!names.insert(worker.name).second) {
      throw std::invalid_argument("two workers are named " + worker.name + ": give each its own");
    }
    if (const auto* command = std::get_if<Command>(&worker.program)) detail::check(*command);
    workers_.push_back({.name = worker.name, .options = &worker});
  }
}

Next SupervisorEvent::start() {
  for (const int signal : {SIGINT, SIGTERM}) {
    if (!options_.stop_on_signals) break;
    signal_events_.push_back(loop().add<SignalEvent>(signal, [this] { stop(); }));
  }
  for (Worker& worker : workers_) {
    if (worker.state == State::Due) launch(worker);
  }
  wake();  // With no workers, nothing else would.
  return Next::when_woken();
}

Next SupervisorEvent::tick() {
  deliver_lines();
  Next next = Next::when_woken();
  for (Worker& worker : workers_) {
    if (active()) next |= advance(worker);  // A callback may cancel us.
  }
  next |= forwarder_.write_what_fits(loop().now());
  for (Worker& worker : workers_) {
    if (worker.process) worker.process->pause_output(forwarder_.backlog() > backlog_that_pauses);
  }
  if (std::ranges::count(workers_, State::Finished, &Worker::state) < std::ssize(workers_)) {
    return next;
  }
  if (forwarder_.empty() || loop().now() >= end_of_grace_) return Next::done();
  return next | Next::at(end_of_grace_);
}

Next SupervisorEvent::advance(Worker& worker) {
  switch (worker.state) {
    case State::Exited:
      handle_exit(worker);
      return active() ? advance(worker) : Next::when_woken();
    case State::Due:
      if (loop().now() < worker.time) return Next::at(worker.time);
      if (forwarder_.backlog() > backlog_that_delays) return Next::at(loop().now() + 100ms);
      launch(worker);
      break;
    case State::Running:
    case State::Finished:
      break;
  }
  return Next::when_woken();
}

void SupervisorEvent::launch(Worker& worker) {
  worker.state = State::Running;
  worker.time = loop().now();
  worker.process = loop().add<ProcessEvent>(
      worker.options->program,
      [this, &worker](const Result<ProcessOutput>& result) { note_exit(worker, result); });
  worker.process->keep_loop_alive(false);
  listen_to(worker);
  if (!worker.process->running()) stop();  // Why it could not start arrives in note_exit().
}

// This runs in the ProcessEvent's turn, so it only takes notes. An exception from user code here
// would end that event and not us.
void SupervisorEvent::note_exit(Worker& worker, const Result<ProcessOutput>& result) {
  wake();
  worker.process = nullptr;
  for (auto& [stream, kept] : worker.kept) kept.end_run();
  if (!result) {
    worker.state = State::Finished;
    return fail(detail::in_context("worker " + worker.name, result.error()));
  }
  const TimePoint now = loop().now();
  worker.state = State::Exited;
  worker.status = result.value().status;
  worker.failures =
      worker.options->restart.count_failures(worker.failures, worker.status, now - worker.time);
  worker.time = now;
}

void SupervisorEvent::handle_exit(Worker& worker) {
  WorkerExit exit{.name = worker.name, .status = worker.status, .failures = worker.failures};
  if (!stopping_) worker.options->restart.decide(exit);
  if (stopping_) exit.restart_in.reset();  // A custom policy may have called stop().
  worker.state = exit.restart_in ? State::Due : State::Finished;
  if (exit.restart_in) worker.time = detail::after(worker.time, *exit.restart_in);
  if (result_) result_.value()[worker.name] = worker.status;
  announce(exit);
  if (options_.on_exit && active()) options_.on_exit(exit);
}

void SupervisorEvent::stop(Delay grace) {
  if (!active()) return;
  stopping_ = true;
  end_of_grace_ = std::min(end_of_grace_, detail::after(loop().now(), grace));
  for (Worker& worker : workers_) {
    if (worker.state == State::Due) worker.state = State::Finished;
    if (worker.state == State::Running) worker.process->stop(grace);
  }
  wake();
}

void SupervisorEvent::fail(const std::system_error& error) {
  if (result_) result_ = error;
  stop();
}

void SupervisorEvent::trigger() { detail::deliver(callback_, std::move(result_)); }

void SupervisorEvent::cleanup() noexcept {
  for (const auto& event : std::exchange(signal_events_, {})) event->cancel();
  for (Worker& worker : workers_) {
    if (const auto process = std::exchange(worker.process, nullptr)) process->cancel();
    for (auto& [stream, kept] : worker.kept) kept.end_run();
  }
  forwarder_.write_the_rest();
  detail::release(lines_);
  options_ = {.output = options_.output};
  callback_ = nullptr;
}

std::size_t SupervisorEvent::running() const {
  const auto is_up = [](const Worker& worker) {
    return worker.process && worker.process->running();
  };
  return static_cast<std::size_t>(std::ranges::count_if(workers_, is_up));
}

}  // namespace eventloop
