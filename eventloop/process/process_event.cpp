#include "eventloop/process/process_event.hpp"

#include <poll.h>

#include <array>

#include "eventloop/core/event_loop.hpp"
#include "eventloop/events/detail/piece.hpp"
#include "eventloop/process/detail/executable.hpp"
#include "eventloop/support/callback.hpp"
#include "eventloop/support/errors.hpp"

namespace eventloop {
namespace {

using namespace std::chrono_literals;

constexpr std::array both_streams{Stream::Out, Stream::Err};
constexpr std::size_t largest_pipe = std::size_t{1} << 20U;  // A child can enlarge its own.

bool goes_elsewhere(const Redirect& redirect) {
  return redirect.kind == Redirect::Kind::File || redirect.kind == Redirect::Kind::Inherit;
}

// Whether some process could still write to it. Bytes may be waiting in it either way.
bool has_writers(const Fd& pipe) {
  pollfd hung_up{pipe.get(), 0, 0};
  while (pipe.is_open() && ::poll(&hung_up, 1, 0) < 0 && errno == EINTR) {
  }
  return pipe.is_open() && hung_up.revents == 0;
}

int checked_signal(int signal) {
  if (signal >= 0 && signal < NSIG) return signal;
  throw std::invalid_argument("no such signal: use one like SIGHUP");
}

}  // namespace

ProcessEvent::ProcessEvent(Program program, Callback callback)
    : program_(std::move(program)), callback_(std::move(callback)) {
  if (const auto* const command = std::get_if<Command>(&program_)) {
    detail::check(*command);
    name_ = "run " + command->argv.front();
    linger_ = command->linger;
    more_input_may_come_ = command->keep_input_open;
    writes_elsewhere_ = goes_elsewhere(command->out) || goes_elsewhere(command->err);
  }
}

Next ProcessEvent::start() {
  try {
    child_.emplace(program_);
  } catch (const std::system_error& error) {
    const bool out_of_descriptors = error.code() == std::errc::too_many_files_open;
    const std::string hint = name_ + " (a child takes 5 descriptors; raise ulimit -n)";
    outcome_ = out_of_descriptors ? detail::in_context(hint, error) : error;
    return Next::done();
  }
  out_.pipe = std::move(child_->out());
  err_.pipe = std::move(child_->err());
  input_ = detail::Writer{std::move(child_->in()), "input of " + name_, detail::Sharing::None};
  auto* const command = std::get_if<Command>(&program_);
  if (command != nullptr) input_.adopt(std::move(command->input));
  write_input();
  return waits();
}

// All three pipes are served as they become ready. Waiting on just one of them, or for the exit,
// would deadlock as soon as the child blocked on another.
Next ProcessEvent::tick() {
  if (!child_) return join_output();
  write_input();
  report_drain();
  if (!out_.paused) read_output(Stream::Out);
  if (!err_.paused) read_output(Stream::Err);
  if (outcome_ && !is_over()) return waits();
  finish();
  return join_output();
}

// The exit is not the end: a helper such as `tee`, or the real server behind a shell, may still be
// at work, with the last of the output in its hands.
bool ProcessEvent::is_over() {
  const bool exited = child_->has_exited();
  if (exited && output_has_ended()) return true;
  const TimePoint now = loop().now();
  if (exited && state_ == State::Running) {
    state_ = State::Lingering;
    deadline_ = detail::after(now, linger_);
    paused_since_ = now;
  }
  if (!stopping() && now >= timeout_) {
    output_.timed_out = true;
    stop();
  }
  // Whoever holds the pipes may have left the group. Then nobody is there to give a grace to.
  if (state_ == State::Lingering && now >= deadline_ && !is_paused()) {
    child_->group_has_ended() ? stop(0s) : stop();
  }
  if (state_ == State::Stopping && loop().now() >= deadline_) kill();
  return !outcome_ || (exited && state_ == State::Killed);
}

bool ProcessEvent::output_has_ended() {
  if (has_writers(out_.pipe) || has_writers(err_.pipe)) return false;
  return !writes_elsewhere_ || child_->group_has_ended();
}

void ProcessEvent::kill() {
  state_ = State::Killed;
  if (child_->has_exited()) {
    output_.cut_short = true;
  } else if (!child_->signal(SIGKILL)) {
    outcome_ = detail::errno_error(name_ + ": kill");  // It has become another user.
  }
  child_->signal_group(SIGKILL);
}

Next ProcessEvent::waits() {
  const TimePoint now = loop().now();
  Next next = child_->when_exited(now) | input_.when_writable();
  for (Channel* const output : {&out_, &err_}) {
    if (output->pipe.is_open() && !output->paused) next |= Next::when_readable(output->pipe);
  }
  if (!stopping()) next |= Next::at(timeout_);
  const bool lingers = state_ == State::Lingering && !is_paused();
  if (lingers || state_ == State::Stopping) next |= Next::at(deadline_);
  // Nothing tells us when a group ends, or a pipe that we are not reading, so we have to ask.
  const bool must_ask = state_ != State::Running && (writes_elsewhere_ || is_paused());
  if (must_ask) next |= Next::at(now + 10ms);
  return next;
}

// The end can be seen before the last of the output has been read. But a writer that has left the
// group could go on for ever, so take no more than a pipe can hold.
void ProcessEvent::finish() {
  for (const Stream stream : both_streams) {
    Fd& pipe = channel(stream).pipe;
    for (std::size_t taken = 0; pipe.is_open();) {
      const std::size_t size = read_output(stream);
      taken += size;
      if ((size == 0 || taken >= largest_pipe) && has_writers(pipe)) pipe.close();
    }
    channel(stream).lines.end_input();
    deliver(stream, {});
  }
  if (outcome_) output_.status = child_->status();
  refused_input_ += input_.discard();
  input_.fd().close();
  child_.reset();
}

Next ProcessEvent::join_output() {
  const bool is_whole = !outcome_ || (out_.collected.join_some() && err_.collected.join_some());
  return is_whole ? Next::done() : Next::again();
}

// A child may close its input early, as `head` does. That is no error, and unsent() shows it.
void ProcessEvent::write_input() {
  if (input_.unsent() > 0) drain_is_awaited_ = true;
  if (!input_.flush()) {
    refused_input_ += input_.discard();
    input_.fd().close();
  }
  if (input_.unsent() == 0 && !more_input_may_come_) input_.fd().close();
}

void ProcessEvent::report_drain() {
  if (unsent() > 0 || !std::exchange(drain_is_awaited_, false)) return;
  const std::function<void()> on_drain = std::exchange(on_drain_, nullptr);  // It may set another.
  if (on_drain) on_drain();
  if (!on_drain_) on_drain_ = on_drain;
}

std::size_t ProcessEvent::read_output(Stream stream) {
  Fd& pipe = channel(stream).pipe;
  if (!pipe.is_open()) return 0;
  const auto piece = detail::Piece::read(pipe, detail::Reading::Plain, pipe.name());
  if (!piece || piece.value().at_end()) {
    // EIO is how a pseudo-terminal says that it has ended.
    if (!piece && piece.error().code() != std::errc::io_error) outcome_ = piece.error();
    pipe.close();  // A pipe at its end is readable for ever: the loop would spin.
    return 0;
  }
  deliver(stream, piece.value().bytes());
  return piece.value().bytes().size();
}

void ProcessEvent::deliver(Stream stream, std::string_view bytes) {
  if (!active() || !outcome_) return;
  if (delivery_ == Delivery::Lines) {
    channel(stream).lines.append(bytes);
    while (const std::optional<std::string_view> line = channel(stream).lines.take()) {
      if (active()) on_text_(stream, *line);
    }
  } else if (delivery_ == Delivery::Bytes) {
    if (!bytes.empty()) on_text_(stream, bytes);
  } else if (out_.collected.size() + err_.collected.size() + bytes.size() > detail::max_collected) {
    outcome_ = detail::too_much_to_collect(name_, "use on_line()");
  } else {
    channel(stream).collected.append(bytes);
  }
}

void ProcessEvent::trigger() {
  if (!outcome_) return detail::deliver<ProcessOutput>(callback_, outcome_.error());
  output_.out = out_.collected.take();
  output_.err = err_.collected.take();
  detail::deliver<ProcessOutput>(callback_, std::move(output_));
}

void ProcessEvent::cleanup() noexcept {
  child_.reset();
  program_ = Command{};  // A Fork's function holds its captures, like any callback.
  refused_input_ += input_.discard();
  input_.fd().close();
  detail::release(out_);
  detail::release(err_);
  on_drain_ = nullptr;
  on_text_ = nullptr;
  callback_ = nullptr;
}

void ProcessEvent::wind_down() {
  if (!stopping()) stop();
}

void ProcessEvent::stream_to(TextCallback callback, Delivery delivery) {
  if (on_text_) throw std::logic_error("this output is already taken: call on_line() only once");
  if (!active()) return;
  on_text_ = detail::required(std::move(callback));
  delivery_ = delivery;
}

void ProcessEvent::pause_output(bool paused) {
  for (const Stream stream : both_streams) pause_output(stream, paused);
}

// A helper that is waiting for us to read is not to blame, so a pause does not use up the linger.
void ProcessEvent::pause_output(Stream stream, bool paused) {
  if (!child_ || channel(stream).paused == paused) return;
  const Duration since_last_change = loop().now() - std::exchange(paused_since_, loop().now());
  if (state_ == State::Lingering && is_paused()) {
    deadline_ = detail::after(deadline_, since_last_change);
  }
  channel(stream).paused = paused;
  wake();
}

void ProcessEvent::write(std::string_view text) {
  if (!more_input_may_come_) {
    throw std::logic_error(name_ == "fork"
                               ? "a Fork has no input: share() one end of a socket pair with it"
                               : "the child's input is closed: start it with .keep_input_open = "
                                 "true, and write before close_input()");
  }
  if (outcome_ && input_.fd().is_open()) outcome_ = input_.has_room_for(text.size());
  if (outcome_ && input_.fd().is_open()) {
    input_.write(text);
  } else {
    refused_input_ += text.size();
  }
  wake();
}

void ProcessEvent::close_input() {
  more_input_may_come_ = false;
  wake();
}

void ProcessEvent::on_drain(std::function<void()> callback) {
  if (!active()) return;
  on_drain_ = detail::required(std::move(callback));
  if (drain_is_awaited_ && unsent() == 0) wake();  // start() has sent all of Command::input.
}

void ProcessEvent::stop(Delay grace) {
  if (!child_) return;
  if (!stopping()) {
    // A Fork with a StopFlag means to finish its job, so what it is running must not be ended.
    const auto* const fork = std::get_if<Fork>(&program_);
    const bool is_polite = fork != nullptr && fork->takes_stop_flag() && !child_->has_exited();
    output_.cut_short = child_->has_exited() && !output_has_ended();
    is_polite ? child_->signal(SIGTERM) : child_->signal_group(SIGTERM);
    child_->signal_group(SIGCONT);  // A stopped process hears SIGTERM only when it continues.
    state_ = State::Stopping;
    deadline_ = detail::never;
  }
  deadline_ = std::min(deadline_, detail::after(loop().now(), grace));
  wake();
}

void ProcessEvent::stop_after(Delay timeout) {
  if (!child_) return;
  timeout_ = detail::after(loop().now(), timeout);
  wake();
}

bool ProcessEvent::send_signal(int signal) {
  const int number = checked_signal(signal);
  return child_ && child_->signal(number);
}

bool ProcessEvent::send_signal_to_group(int signal) {
  const int number = checked_signal(signal);
  return child_ && child_->signal_group(number);
}

pid_t ProcessEvent::pid() const {
  if (child_) return child_->pid();
  throw std::logic_error("there is no child: it has ended or did not start; ask running() first");
}

}  // namespace eventloop
