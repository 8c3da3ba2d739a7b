#include "eventloop/process/process_event.hpp"

#include <cstdlib>

#include "eventloop/core/event_loop.hpp"
#include "eventloop/support/callback.hpp"
#include "eventloop/support/errors.hpp"
#include "eventloop/system/signals.hpp"

namespace eventloop {

using namespace std::chrono_literals;

// ---- A tick. process_event.hpp has a drawing of the states.

Next ProcessEvent::tick() {
  if (!error_) write_input_and_read_output();
  if (error_ || !active()) return Next::done();  // A callback may have cancelled us.
  child_->reap_if_exited();
  if (is_over()) return finish();
  switch (state_) {
    case State::Running:
      return while_running();
    case State::Lingering:
      return while_lingering();
    case State::FinishingItsJob:
      return while_finishing_its_job();
    case State::Stopping:
      return while_stopping();
    case State::Killed:
      return while_killed();
  }
  std::abort();  // There is no other state.
}

// The exit alone is not the end. A helper that the child started, such as `tee` or the real server
// behind a shell, may still be at work, with the last of the output in its hands.
bool ProcessEvent::is_over() const {
  return child_->has_exited() && output_.has_ended() && child_->group_is_empty();
}

Next ProcessEvent::while_running() {
  if (child_->has_exited()) {
    state_ = State::Lingering;
    linger_counted_to_ = loop().now();
    return while_lingering();
  }
  if (loop().now() < timeout_) return when_anything_happens() | Next::at(timeout_);
  result_.timed_out = true;
  stop();
  return when_anything_happens();
}

Next ProcessEvent::while_lingering() {
  const TimePoint now = loop().now();
  const Duration since_last_tick = now - linger_counted_to_;
  linger_counted_to_ = now;
  // While we have paused the output, the helpers may be waiting for us. That time does not count.
  if (!output_.is_paused()) linger_left_ -= since_last_tick;
  const bool linger_is_up = linger_left_ <= 0s && !output_.is_paused();
  result_.timed_out = now >= timeout_;
  if (linger_is_up || result_.timed_out) {
    stop();
    // Whoever holds the pipes may have left the group. Then nobody is there to give a grace to.
    if (child_->group_is_empty()) end_of_grace_ = now;
  }
  return when_anything_happens();  // After the exit, that is every 5 ms at least.
}

Next ProcessEvent::while_finishing_its_job() {
  if (child_->has_exited()) terminate_group();
  return while_stopping();
}

Next ProcessEvent::while_stopping() {
  if (loop().now() < end_of_grace_) return when_anything_happens() | Next::at(end_of_grace_);
  kill();
  return error_ ? Next::done() : while_killed();
}

// SIGKILL cannot be refused, so we wait only for the exit status.
Next ProcessEvent::while_killed() {
  return child_->has_exited() ? finish() : when_anything_happens();
}

// A child that waits for room in one pipe may never get to another, or to its exit. So we wait for
// all of them at once. After the exit we have to ask, for nothing tells us when a group is empty.
Next ProcessEvent::when_anything_happens() {
  const TimePoint now = loop().now();
  const Next process = child_->has_exited() ? Next::at(now + 5ms) : child_->when_exited(now);
  return input_.when_writable() | output_.when_readable() | process;
}

void ProcessEvent::write_input_and_read_output() {
  input_.send();
  input_.call_if_drained(on_drain_);
  note_any_error(output_.read());
}

Next ProcessEvent::finish() {
  result_.status = child_->status();
  note_any_error(output_.read_the_rest());
  return Next::done();
}

// ---- Stopping.

void ProcessEvent::stop(Delay grace) {
  if (!child_) return;
  end_of_grace_ = std::min(end_of_grace_, detail::after(loop().now(), grace));
  wake();
  if (stopping()) return;
  // A Fork with a StopFlag (see fork.hpp) finishes its job first, so its helpers must be left
  // alone.
  const Fork* const function = std::get_if<Fork>(&program_);
  if (state_ == State::Running && function != nullptr && function->takes_stop_flag()) {
    state_ = State::FinishingItsJob;
    child_->signal(SIGTERM);
    child_->signal_group(SIGCONT);
  } else {
    terminate_group();
  }
}

void ProcessEvent::terminate_group() {
  state_ = State::Stopping;
  child_->reap_if_exited();
  result_.cut_short = child_->has_exited() && !is_over();
  child_->signal_group(SIGTERM);
  child_->signal_group(SIGCONT);  // A suspended process hears SIGTERM only when it continues.
}

void ProcessEvent::kill() {
  state_ = State::Killed;
  if (child_->has_exited()) {
    result_.cut_short = true;
  } else if (!child_->signal(SIGKILL)) {
    note_any_error(
        detail::errno_error(name_ + ": kill"));  // It runs as another user, as under sudo.
  }
  child_->signal_group(SIGKILL);
}

// A wind-down's grace is up. The answer is whether that loses work.
bool ProcessEvent::cut_off() {
  wake();
  if (!child_ || state_ == State::Killed) return false;
  child_->reap_if_exited();
  if (is_over()) return false;
  kill();
  child_->kill_and_reap();
  if (!callback_) {
    note_any_error(detail::cut_off_error(name_));  // A callback can tell by the status.
  }
  return true;
}

// ---- The rest of an event's life.

ProcessEvent::ProcessEvent(Program program, Callback callback)
    : program_(std::move(program)), callback_(std::move(callback)) {
  if (const Command* const command = std::get_if<Command>(&program_)) {
    detail::check(*command);
    name_ = "run " + command->argv.front();
    linger_left_ = command->linger;
    input_.more_may_come = command->keep_input_open;
  }
}

Next ProcessEvent::start() {
  try {
    child_.emplace(program_);
  } catch (const std::system_error& error) {
    const bool out_of_descriptors = error.code() == std::errc::too_many_files_open;
    const std::string hint = name_ + " (a child takes 5 descriptors; raise ulimit -n)";
    error_ = out_of_descriptors ? detail::in_context(hint, error) : error;
    return Next::done();
  }
  Command* const command = std::get_if<Command>(&program_);
  input_.open(std::move(child_->in()), name_, command ? std::move(command->input) : "");
  output_.open(std::move(child_->out()), std::move(child_->err()));
  return when_anything_happens();
}

void ProcessEvent::trigger() {
  result_.out = output_.take(Stream::Out);
  result_.err = output_.take(Stream::Err);
  child_.reset();  // First, so that the callback has these descriptors to spend on the next child.
  input_.close();
  output_.close();
  using Outcome = Result<ProcessOutput>;
  detail::deliver(callback_, error_ ? Outcome{*error_} : Outcome{std::exchange(result_, {})});
}

void ProcessEvent::cleanup() noexcept {
  child_.reset();  // ~Child() kills whatever is left of the group, and reaps the child.
  input_.close();
  output_.close();
  detail::release(result_);
  program_ = Command{};  // A Fork's function holds its captures, like any callback.
  on_drain_ = nullptr;
  callback_ = nullptr;
}

// The first error is the one to report: those after it are its effects.
void ProcessEvent::note_any_error(const Result<void>& outcome) {
  if (!outcome && !error_) error_ = outcome.error();
}

// ---- The rest of what users call.

void ProcessEvent::pause_output(bool paused) {
  pause_output(Stream::Out, paused);
  pause_output(Stream::Err, paused);
}

void ProcessEvent::pause_output(Stream stream, bool paused) {
  output_.pause(stream, paused);
  wake();
}

void ProcessEvent::write(std::string_view text) {
  if (std::holds_alternative<Fork>(program_)) {
    throw std::logic_error("a Fork has no input: share() one end of a socket pair with it");
  }
  if (!input_.more_may_come) {
    throw std::logic_error(
        "the child's input is closed: start it with .keep_input_open = true, and write before "
        "close_input()");
  }
  note_any_error(input_.write(text));
  wake();
}

void ProcessEvent::close_input() {
  input_.more_may_come = false;
  wake();
}

void ProcessEvent::on_drain(std::function<void()> callback) {
  if (!active()) return;
  on_drain_ = detail::required(std::move(callback));
  wake();  // start() may have sent all of Command::input.
}

void ProcessEvent::stop_after(Delay timeout) {
  if (!child_) return;
  timeout_ = detail::after(loop().now(), timeout);
  wake();
}

void ProcessEvent::cancel_now() {
  cancel();
  child_.reset();
}

bool ProcessEvent::send_signal(int signal) {
  detail::require_signal_number(signal);
  return child_ && child_->signal(signal);
}

bool ProcessEvent::send_signal_to_group(int signal) {
  detail::require_signal_number(signal);
  return child_ && child_->signal_group(signal);
}

pid_t ProcessEvent::pid() const {
  if (child_) return child_->pid();
  throw std::logic_error("there is no child: it has ended or did not start; ask running() first");
}

}  // namespace eventloop
