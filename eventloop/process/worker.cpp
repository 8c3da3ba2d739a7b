#include "eventloop/process/worker.hpp"

#include "eventloop/core/event_loop.hpp"

namespace eventloop::detail {

using namespace std::chrono_literals;

// ---- Round and round. worker.hpp has a drawing of the states.

Next Worker::tick() {
  if (state_ == State::Exited) decide_what_follows();
  if (state_ == State::Waiting) return while_waiting();
  if (state_ == State::Finished) return Next::done();
  return Next::when_woken();  // It is Running, and note_exit() will wake us.
}

Next Worker::while_waiting() {
  if (loop().now() < next_launch_) return Next::at(next_launch_);
  // Rarely, the supervisor says "not yet": see may_launch() there. Then we ask again soon.
  if (!owner_->may_launch(*this)) return Next::at(loop().now() + 100ms);
  launch();
  return Next::when_woken();
}

void Worker::launch() {
  process_ = loop().add<ProcessEvent>(
      plan_.program, [this](const Result<ProcessOutput>& result) { note_exit(result); });
  process_->keep_loop_alive(false);  // It is the supervisor that run() waits for.
  state_ = State::Running;
  wish_ = Wish::FollowPolicy;  // Until stop() or restart() wishes otherwise.
  launched_at_ = loop().now();
  if (status_.last_exit) ++status_.restarts;
  if (process_->running()) {  // If the launch has failed, note_exit() will hear why.
    status_.pid = process_->pid();
    status_.since = launched_at_;
  }
  owner_->on_launch(*this, process_);
}

// This runs in the ProcessEvent's turn, so it only takes notes, and the rest waits for our own.
void Worker::note_exit(const Result<ProcessOutput>& result) {
  WorkerExit exit{.name = name()};
  launch_error_.reset();
  if (result) {
    exit.status = result.value().status;
    exit.stopped = wish_ != Wish::FollowPolicy;
    exit.cut_short = result.value().cut_short;
  } else {
    exit.status = {.code = 127, .exception_text = result.error().what()};  // As a shell would.
    launch_error_ = result.error();
  }
  exited_at_ = loop().now();
  if (!exit.stopped) {
    const Duration run_time = exited_at_ - launched_at_;
    exit.failures = plan_.restart.count_failures(last_exit_.failures, exit.status, run_time);
  }
  last_exit_ = exit;
  status_.last_exit = exit.status;
  note_it_is_down();
  state_ = State::Exited;
  wake();
}

void Worker::decide_what_follows() {
  WorkerExit exit = last_exit_;
  if (wish_ == Wish::FollowPolicy) exit = plan_.restart.with_verdict(exit);
  // Not `else`: a policy of the user's own may have called stop() or restart().
  if (wish_ == Wish::Stop) exit.restart_in.reset();
  if (wish_ == Wish::Restart) {
    exit.restart_in = 0s;
    exit.gave_up = false;
  }
  state_ = exit.restart_in ? State::Waiting : State::Finished;
  next_launch_ = after(exited_at_, exit.restart_in.value_or(0s));
  if (active()) owner_->on_exit(*this, exit);
}

// ---- What the supervisor asks for.

void Worker::restart(Duration grace) {
  wish_ = Wish::Restart;
  if (state_ == State::Running) return process_->stop(grace);
  if (state_ == State::Exited) return;  // Our next tick heeds the wish.
  last_exit_.failures = 0;
  state_ = State::Waiting;
  next_launch_ = loop().now();
  if (owner_->may_launch(*this)) launch();
  wake();
}

void Worker::stop(Duration grace) {
  wish_ = Wish::Stop;
  if (state_ == State::Running) process_->stop(grace);
  if (state_ == State::Waiting) state_ = State::Finished;
  wake();
}

void Worker::abandon() {
  owner_ = nullptr;
  if (process_) process_->cancel();
  note_it_is_down();
  cancel();
}

void Worker::send_signal_to_group(int signal) {
  if (process_) process_->send_signal_to_group(signal);
}

// ---- The rest of an event's life.

Worker::Worker(WorkerPlan plan, WorkerStatus so_far, Owner& owner)
    : plan_(std::move(plan)), owner_(&owner), status_(std::move(so_far)) {
  keep_loop_alive(false);
}

Next Worker::start() {
  next_launch_ = loop().now();
  return while_waiting();
}

void Worker::cleanup() noexcept {
  if (process_) process_->cancel();
  note_it_is_down();
  plan_ = {name(), Command{}, Restart::never()};  // These two may hold the user's captures.
  if (owner_ != nullptr) owner_->on_end(*this);
}

void Worker::note_it_is_down() {
  if (status_.pid) status_.since = loop().now();
  status_.pid.reset();
  process_ = nullptr;
}

}  // namespace eventloop::detail
