#include "eventloop/events/stream_event.hpp"

#include <atomic>
#include <cstdio>

#include "eventloop/core/event_loop.hpp"
#include "eventloop/support/callback.hpp"

namespace eventloop {

// ---- A tick. stream_event.hpp has drawings of the states.

Next StreamEvent::tick() {
  if (wants_input()) read();
  if (active()) send();  // A callback may have cancelled us.
  return what_to_wait_for();
}

void StreamEvent::read() {
  switch (input_) {
    case Input::Reading:
      return read_chunk();
    case Input::Backlog:
      return hand_over_backlog();
    case Input::Ending:
      return end_input();
    case Input::Ended:
      return;
  }
}

// The kernel takes what it has room for, and the writer keeps the rest for a later tick.
void StreamEvent::send() {
  const std::size_t before = unsent();
  const Result<void> sent = writer_.flush();
  if (!sent) return note_error(sent.error());
  replies_.sent(before - unsent());  // For back-pressure: see reply_limit.hpp.
  if (output_ == Output::Ending && unsent() == 0) end_output();
  writer_.call_if_drained(on_drain_);
}

Next StreamEvent::what_to_wait_for() {
  if (was_told_to_wind_down_) see_to_wind_down();
  switch (state_) {
    case State::Open:
      return wait_while_open();
    case State::Closing:
      return wait_while_closing();
    case State::Over:
      break;
  }
  return Next::done();
}

Next StreamEvent::wait_while_open() {
  if (output_ == Output::Broken) return wait_while_broken();
  // With an on_input_end, the program says when it has finished. Without one, it has finished when
  // nothing is unsent.
  const bool has_said_all = output_ == Output::Ended || (!on_input_end_ && unsent() == 0);
  if (input_ == Input::Ended && has_said_all) {
    was_closed_by_its_input_ = output_ == Output::Open;
    state_ = State::Closing;
    return wait_while_closing();
  }
  if (!wants_input()) return writer_.when_writable();
  if (input_ != Input::Reading) return Next::again();
  return Next::when_readable(writer_.fd()) | writer_.when_writable();
}

// A write has failed. But a peer that hangs up may first have said why, so what has arrived is
// still handed over.
Next StreamEvent::wait_while_broken() {
  const bool has_arrived = !buffer_.empty() || detail::bytes_waiting(writer_.fd()) > 0;
  if (unit_ == Unit::None || input_ == Input::Ended || !has_arrived) return Next::done();
  // A program that has paused may be waiting for on_drain to unpause, and that will never come now.
  if (on_drain_) paused_ = false;
  return paused_ ? Next::when_woken() : Next::again();
}

// To close a socket without losing the last bytes takes several steps: see closer.hpp.
Next StreamEvent::wait_while_closing() {
  if (output_ == Output::Broken) return Next::done();
  Result<Next> next = closer_.tick(writer_, loop().now());
  if (next) return std::move(next.value());
  fail(next.error());
  return Next::done();
}

// ---- Reading.

bool StreamEvent::wants_input() const {
  if (!active() || state_ != State::Open || input_ == Input::Ended) return false;
  return unit_ != Unit::None && !paused_ && !replies_.are_piling_up();
}

void StreamEvent::read_chunk() {
  const Result<detail::Chunk> result = writer_.read_chunk();  // It owns the Fd.
  if (!result) return fail(result.error());
  const detail::Chunk& chunk = result.value();
  closer_.note_input(chunk, loop().now());
  if (chunk.size == 0 && output_ == Output::Broken) {
    state_ = State::Over;  // Not end_input(): on a broken connection, there may have been more.
  } else if (chunk.at_end) {
    end_input();
  } else if (unit_ == Unit::Lines) {
    buffer_.append(chunk.bytes());
    hand_over_backlog();
  } else if (chunk.size > 0) {
    hand_over(chunk.bytes());
  }
}

// After each line we ask again, for the callback may have paused us, or now want bytes.
void StreamEvent::hand_over_backlog() {
  input_ = Input::Backlog;
  while (input_ == Input::Backlog && wants_input()) {
    if (unit_ == Unit::Bytes && !buffer_.empty()) {
      hand_over(buffer_.take_all());
    } else if (const std::optional<std::string_view> line = buffer_.take_line()) {
      hand_over(*line);
    } else if (buffer_.line_is_too_long()) {
      fail(detail::too_long_a_line("stream (use on_bytes()): a line"));
    } else {
      input_ = Input::Reading;
    }
  }
}

void StreamEvent::end_input() {
  input_ = Input::Ending;
  if (const std::optional<std::string_view> line = buffer_.take_last_line()) hand_over(*line);
  if (!wants_input()) return;  // That line's callback has paused us.
  input_ = Input::Ended;
  detail::call_replaceable(on_input_end_);
}

void StreamEvent::hand_over(std::string_view text) {
  const std::size_t before = unsent();
  detail::call_replaceable(on_input_, text);
  if (unsent() > before) replies_.add(unsent() - before);
}

// ---- Ending.

// A socket can end one half and go on with the other. A pipe, a file or a dup() of stdout cannot,
// and so is closed whole, unless we are still reading it.
void StreamEvent::end_output() {
  output_ = Output::Ended;
  const bool can_be_read = writer_.end_output();
  const bool is_being_read = can_be_read && unit_ != Unit::None;
  if (!is_being_read && !writer_.is_our_own_socket()) close();
}

// The first error is the one to report: those after it are its effects.
void StreamEvent::note_error(const std::system_error& error) {
  const std::size_t lost = writer_.discard();
  const std::string context = std::to_string(lost) + " bytes were not sent";
  if (!error_) error_ = lost > 0 ? detail::in_context(context, error) : error;
  replies_ = {};
  output_ = Output::Broken;
}

void StreamEvent::fail(const std::system_error& error) {
  note_error(error);
  state_ = State::Over;
}

// ---- The rest of an event's life.

StreamEvent::StreamEvent(Fd fd, Callback callback)
    : writer_(std::move(fd), "stream"),
      number_(writer_.fd().get()),
      callback_(std::move(callback)) {
  if (!writer_.fd().is_open()) {
    throw std::invalid_argument("a stream needs an open Fd: check the call that made it");
  }
  if (writer_.fd().name() == nullptr) writer_.fd().set_name("its other side");
}

Next StreamEvent::start() {
  closer_.note_activity(loop().now());
  return Next::when_woken();
}

void StreamEvent::trigger() {
  writer_.fd().close();  // The callback may go on to wait for whoever reads it.
  detail::deliver(callback_, error_ ? Result<void>{*error_} : Result<void>{});
}

void StreamEvent::cleanup() noexcept {
  writer_ = {};
  detail::release(buffer_);
  on_input_ = nullptr;
  on_input_end_ = nullptr;
  on_drain_ = nullptr;
  on_wind_down_ = nullptr;
  callback_ = nullptr;
}

// ---- What users call. A callback that is given after the end is ignored: cleanup() is over, and
// its captures would be kept for ever.

void StreamEvent::read_with(TextCallback callback, Unit unit) {
  if (!active()) return;
  on_input_ = detail::required(std::move(callback));
  unit_ = unit;
  if (input_ == Input::Reading && !buffer_.empty()) input_ = Input::Backlog;
  keep_loop_alive_while_busy();
  wake();
}

void StreamEvent::pause_input(bool paused) {
  if (std::exchange(paused_, paused) != paused) wake();
}

void StreamEvent::on_input_end(std::function<void()> callback) {
  if (active()) on_input_end_ = detail::required(std::move(callback));
}

void StreamEvent::on_drain(std::function<void()> callback) {
  if (active()) on_drain_ = detail::required(std::move(callback));
}

bool StreamEvent::write(std::string_view bytes) {
  if (active() && (output_ == Output::Ending || output_ == Output::Ended)) {
    throw std::logic_error("this stream's output is closed: write before close_output()");
  }
  if (!active() || state_ != State::Open || output_ == Output::Broken) {
    if (!bytes.empty()) refuse_write();
    return false;
  }
  const Result<void> room = writer_.has_room_for(bytes.size());
  if (room) writer_.write(bytes);
  if (!room) fail(room.error());
  keep_loop_alive_while_busy();
  if (current_stage() != Stage::Running) wake();  // Otherwise this very tick sees to it.
  return static_cast<bool>(room);
}

// No exception: the other side may have closed it just now, and should not be able to end us.
void StreamEvent::refuse_write() {
  if (!error_) error_.emplace(EPIPE, std::generic_category(), "write after close()");
  static std::atomic<bool> has_advised = false;
  if (!was_closed_by_its_input_ || has_advised.exchange(true)) return;
  std::fputs(
      "eventloop: a write() was dropped, because the end of its input had closed the stream: to "
      "answer later, give it an on_input_end(), and close() it yourself\n",
      stderr);
}

void StreamEvent::close_output() {
  if (output_ == Output::Open) output_ = Output::Ending;
  wake();
}

void StreamEvent::close() {
  if (state_ == State::Open) state_ = State::Closing;
  keep_loop_alive_while_busy();
  wake();
}

}  // namespace eventloop
