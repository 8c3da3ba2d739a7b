#include "eventloop/process/process_event.hpp"

#include <unistd.h>

#include <array>

#include "eventloop/core/event_loop.hpp"
#include "eventloop/support/callback.hpp"
#include "eventloop/support/errors.hpp"

namespace eventloop {
namespace {
constexpr std::array both_streams{Stream::Out, Stream::Err};
}

ProcessEvent::ProcessEvent(Program program, Callback callback)
    : program_(std::move(program)), callback_(std::move(callback)) {
  if (auto* const command = std::get_if<Command>(&program_)) {
    detail::check(*command);
    name_ = "run " + command->argv.front();
    input_ = detail::ByteQueue{std::move(command->input)};
    more_input_may_come_ = command->keep_input_open;
  }
}

Next ProcessEvent::start() {
  try {
    child_.emplace(program_);
  } catch (const std::system_error& error) {
    const bool out_of_descriptors = error.code() == std::errc::too_many_files_open;
    const std::string hint = name_ + " (a child takes 5 descriptors; raise ulimit -n)";
    result_ = out_of_descriptors ? detail::in_context(hint, error) : error;
    return Next::done();
  }
  write_input();
  return waits();
}

// All three pipes are served as they become ready. Waiting on just one of them, or for the exit,
// would deadlock as soon as the child blocked on another.
Next ProcessEvent::tick() {
  if (!child_) return Next::done();
  write_input();
  for (const Stream stream : both_streams) read_output(stream);
  if (result_ && !is_over()) return waits();
  finish();
  return Next::done();
}

bool ProcessEvent::is_over() {
  if (state_ == State::Stopping && loop().now() >= kill_time_) {
    child_->signal_group(SIGKILL);
    state_ = State::Killed;
  }
  if (!child_->has_exited()) return false;
  // After stop(), a wrapping shell may die first. While a pipe is open, someone is still at work.
  return state_ != State::Stopping || !(child_->out().is_open() || child_->err().is_open());
}

Next ProcessEvent::waits() {
  Next next = child_->when_exited(loop().now());
  if (state_ == State::Stopping) next |= Next::at(kill_time_);
  if (!input_.empty()) next |= Next::when_writable(child_->in());
  for (const Stream stream : both_streams) {
    if (pipe_of(stream).is_open() && !paused_) next |= Next::when_readable(pipe_of(stream));
  }
  return next;
}

// An exit can be seen before the last of the output has been read.
void ProcessEvent::finish() {
  for (const Stream stream : both_streams) {
    deliver(stream, detail::read_what_is_there(pipe_of(stream)));
    lines_of(stream).end_input();
    deliver(stream, {});
  }
  if (result_) result_.value().status = child_->status();
  child_.reset();
}

void ProcessEvent::write_input() {
  Fd& pipe = child_->in();
  if (!input_.empty()) {
    const detail::NoSigpipe guard;
    const ssize_t count = ::write(pipe.get(), input_.bytes().data(), input_.size());
    if (count > 0) input_.take(static_cast<std::size_t>(count));
    if (count < 0 && errno == EPIPE) pipe.close();
  }
  if (!pipe.is_open()) detail::release(input_);
  if (input_.empty() && !more_input_may_come_) pipe.close();
}

void ProcessEvent::read_output(Stream stream) {
  Fd& pipe = pipe_of(stream);
  if (!pipe.is_open() || paused_) return;
  std::array<char, detail::max_piece> buffer;
  const ssize_t count = ::read(pipe.get(), buffer.data(), buffer.size());
  if (count == 0) pipe.close();  // A pipe at its end is readable for ever: the loop would spin.
  if (count > 0) deliver(stream, {buffer.data(), static_cast<std::size_t>(count)});
}

void ProcessEvent::deliver(Stream stream, std::string_view bytes) {
  if (!active() || !result_) return;
  if (delivery_ == Delivery::Lines) {
    lines_of(stream).append(bytes);
    while (const std::optional<std::string_view> line = lines_of(stream).take()) {
      if (active()) on_text_(stream, *line);
    }
  } else if (delivery_ == Delivery::Bytes) {
    if (!bytes.empty()) on_text_(stream, bytes);
  } else if (ProcessOutput& output = result_.value();
             output.out.size() + output.err.size() + bytes.size() <= detail::max_collected) {
    (stream == Stream::Out ? output.out : output.err) += bytes;
  } else {
    result_ = detail::too_much_to_collect(name_, "use on_line()");
  }
}

void ProcessEvent::trigger() { detail::deliver(callback_, std::move(result_)); }

void ProcessEvent::cleanup() noexcept {
  child_.reset();
  program_ = Command{};  // A Fork's function holds its captures, like any callback.
  if (result_) detail::release(result_.value());
  detail::release(input_);
  detail::release(out_);
  detail::release(err_);
  on_text_ = nullptr;
  callback_ = nullptr;
}

void ProcessEvent::stream_to(TextCallback callback, Delivery delivery) {
  if (on_text_) throw std::logic_error("this output is already taken: call on_line() only once");
  if (!active()) return;
  on_text_ = detail::required(std::move(callback));
  delivery_ = delivery;
}

void ProcessEvent::pause_output(bool paused) {
  if (std::exchange(paused_, paused) != paused) wake();
}

void ProcessEvent::write(std::string_view text) {
  if (!more_input_may_come_) {
    throw std::logic_error("the child's input is closed: start it with .keep_input_open = true");
  }
  if (child_ && child_->in().is_open()) input_.append(text);
  wake();
}

void ProcessEvent::close_input() {
  more_input_may_come_ = false;
  wake();
}

void ProcessEvent::stop(Delay grace) {
  if (!child_) return;
  kill_time_ = std::min(kill_time_, detail::after(loop().now(), grace));
  if (state_ == State::Running) {
    state_ = State::Stopping;
    child_->signal_group(SIGTERM);
    child_->signal_group(SIGCONT);  // A stopped process hears SIGTERM only when it continues.
  }
  wake();
}

void ProcessEvent::send_signal(int signal) {
  if (signal < 0 || signal >= NSIG) {
    throw std::invalid_argument("no such signal: use one like SIGHUP");
  }
  if (child_) child_->signal(signal);
}

pid_t ProcessEvent::pid() const {
  if (child_) return child_->pid();
  throw std::logic_error("there is no child: it has ended or did not start; ask running() first");
}

}  // namespace eventloop
