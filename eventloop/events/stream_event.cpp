#include "eventloop/events/stream_event.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include "eventloop/core/event_loop.hpp"
#include "eventloop/events/detail/after_the_rest.hpp"
#include "eventloop/events/detail/piece.hpp"
#include "eventloop/support/callback.hpp"
#include "eventloop/support/text.hpp"

namespace eventloop {
namespace {

constexpr std::size_t max_unsent_replies = std::size_t{1} << 20U;

// A callback may replace itself. So it runs from a local, or it would be destroyed in mid-call.
template <class Function, class... Args>
void call_replaceable(Function& callback, Args... args) {
  Function running = std::exchange(callback, nullptr);
  running(args...);
  if (!callback) callback = std::move(running);
}

}  // namespace

StreamEvent::StreamEvent(Fd fd, Callback callback)
    : writer_(std::move(fd), "stream"),
      number_(writer_.fd().get()),
      callback_(std::move(callback)) {
  if (!writer_.fd().is_open()) {
    throw std::invalid_argument("a stream needs an open Fd: check the call that made it");
  }
  if (writer_.fd().name() == nullptr) writer_.fd().set_name("its other side");
}

Next StreamEvent::tick() {
  const bool had_input = takes_input() && receive();
  if (active() && !broken_) send();
  if (broken_) {
    // A peer that hangs up on us may first have said why, so what has arrived is still handed over.
    return had_input && takes_input() && writer_.is_socket() ? Next::again() : Next::done();
  }
  if (last_input_by_ != detail::never && !closing_) {
    const bool reads_on = had_input && takes_input() && loop().now() < last_input_by_;
    if (reads_on) return Next::again();
    closing_ = true;
  }
  return closing_ ? finish_closing() : waits();
}

// A peer that asks and never reads the answers is made to wait, or they would fill our memory. Only
// a pile of replies counts, and not the largest: if a single large write stopped us from reading,
// an echo server would soon stop too, and each would wait for the other.
bool StreamEvent::takes_input() const {
  const bool is_wanted = active() && delivery_ != Delivery::Nothing && !paused_ && !closing_;
  const bool is_left = !input_ended_ || held_back_;
  return is_wanted && is_left && replies_ - largest_reply_ <= max_unsent_replies;
}

// False when there was nothing to be had.
bool StreamEvent::receive() {
  if (held_back_) {
    deliver_buffered();
    return true;
  }
  const auto how = writer_.is_socket() ? detail::Reading::Socket : detail::Reading::AskFirst;
  const Result<detail::Piece> piece = detail::Piece::read(writer_.fd(), how, "stream");
  // EIO is how a terminal says that its other side has closed.
  const bool hung_up =
      !piece && writer_.is_terminal() && piece.error().code() == std::errc::io_error;
  if (!piece && !hung_up) {
    fail(piece.error());
    return false;
  }
  const std::string_view bytes = hung_up ? "" : piece.value().bytes();
  input_ended_ = (hung_up || piece.value().at_end()) &&
                 !broken_;  // After a reset, it only looks like the end.
  if (input_ended_) lines_.end_input();
  if (delivery_ == Delivery::Bytes && !bytes.empty()) {
    deliver(bytes);
  } else {
    lines_.append(bytes);
    deliver_buffered();
  }
  return !bytes.empty();
}

// After each line we ask again, for the callback may have paused us, or now want bytes.
void StreamEvent::deliver_buffered() {
  held_back_ = true;
  while (takes_input()) {
    if (delivery_ == Delivery::Bytes && !lines_.untaken().empty()) {
      const detail::LineBuffer rest = std::exchange(lines_, {});
      deliver(rest.untaken());
    } else if (const std::optional<std::string_view> line = lines_.take(); !line) {
      return end_of_buffered();
    } else if (lines_.was_cut()) {
      fail({std::make_error_code(std::errc::value_too_large),
            "read stream: a line is over the limit of 64 MiB (use on_bytes())"});
      close();
    } else {
      deliver(at_start_ ? detail::without_byte_order_mark(*line) : *line);
    }
  }
}

void StreamEvent::deliver(std::string_view text) {
  const std::size_t before = unsent();
  at_start_ = false;
  delivering_ = true;
  call_replaceable(on_input_, text);
  delivering_ = false;
  const std::size_t reply = broken_ ? 0 : unsent() - before;
  replies_ += reply;
  largest_reply_ = std::max(largest_reply_, reply);
}

void StreamEvent::end_of_buffered() {
  held_back_ = false;
  if (lines_.untaken().empty()) detail::release(lines_);  // An idle stream holds no buffer.
  if (!input_ended_) return;
  if (on_input_end_) return call_replaceable(on_input_end_);
  closing_ = true;
}

void StreamEvent::send() {
  const std::size_t before = unsent();
  if (const Result<void> sent = writer_.flush(); !sent) return fail(sent.error());
  replies_ -= std::min(replies_, before - unsent());  // Any byte that goes makes room for one.
  largest_reply_ = std::min(largest_reply_, replies_);
  if (unsent() > 0) return;
  if (output_ == Output::Ending) end_output();
  if (output_ == Output::Ended && input_ended_ && !held_back_) closing_ = true;
  if (std::exchange(drain_is_due_, false) && on_drain_) call_replaceable(on_drain_);
}

// Only a socket has halves. Anything else is closed whole, unless it is also being read.
void StreamEvent::end_output() {
  output_ = Output::Ended;
  const int descriptor = writer_.fd().get();
  if (writer_.is_socket()) {
    ::shutdown(descriptor, SHUT_WR);  // If the connection is broken, the next read says so.
  } else if (!on_input_ || (::fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_WRONLY) {
    closing_ = true;
  }
}

Next StreamEvent::waits() {
  if (!takes_input()) return writer_.when_writable();
  if (held_back_) return Next::again();
  return Next::when_readable(writer_.fd()) | writer_.when_writable();
}

Next StreamEvent::finish_closing() {
  if (!linger_ && detail::Linger::is_needed(writer_, input_ended_)) linger_.emplace();
  if (!linger_) return unsent() > 0 ? writer_.when_writable() : end();
  Result<Next> next = linger_->tick(writer_, loop().now());
  if (next) return next.value().is_done() ? end() : std::move(next.value());
  fail(next.error());
  return Next::done();
}

// Whoever calls close() wants no more input. But nobody chose to lose what a wind-down cuts off.
Next StreamEvent::end() {
  const std::size_t unused = lines_.untaken().size() + (linger_ ? linger_->discarded() : 0);
  if (last_input_by_ != detail::never && unused > 0) {
    fail({std::make_error_code(std::errc::operation_canceled),
          "wind down: " + std::to_string(unused) + " bytes of input were not handed over"});
  }
  return Next::done();
}

// The first error is the one to report: those after it are its effects.
void StreamEvent::fail(const std::system_error& error) {
  const std::size_t lost = writer_.discard();
  const std::string context = std::to_string(lost) + " bytes were not sent";
  if (result_) result_ = lost > 0 ? detail::in_context(context, error) : error;
  replies_ = 0;
  largest_reply_ = 0;
  broken_ = true;
}

void StreamEvent::trigger() {
  writer_.fd().close();  // The callback may go on to wait for whoever reads it.
  detail::deliver(callback_, std::move(result_));
}

void StreamEvent::cleanup() noexcept {
  writer_ = {};
  detail::release(lines_);
  on_input_ = nullptr;
  on_input_end_ = nullptr;
  on_drain_ = nullptr;
  callback_ = nullptr;
}

// A stream that reads first hands over what has arrived. One that only writes may be where the
// other events' last words are to go, so it closes after them.
void StreamEvent::wind_down() {
  if (closing_) return;
  if (delivery_ != Delivery::Nothing) {
    last_input_by_ = loop().now() + std::chrono::seconds{1};
    return wake();
  }
  keep_loop_alive(false);
  detail::AfterTheRest::call(loop(), [self = shared_from_this()] {
    self->keep_loop_alive(true);
    self->close();
  });
}

void StreamEvent::read_with(TextCallback callback, Delivery delivery) {
  if (!active()) return;  // It would never be dropped, and it may hold a pointer to us.
  on_input_ = detail::required(std::move(callback));
  delivery_ = delivery;
  if (!lines_.untaken().empty()) held_back_ = true;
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

void StreamEvent::write(std::string_view bytes) {
  if (!active()) return;
  if (output_ != Output::Open) {
    throw std::logic_error("this stream's output is closed: write before close_output()");
  }
  if (broken_ || bytes.empty()) return;
  if (closing_) {  // No exception: the other side, or a shutdown, may have closed it just now.
    if (result_) result_ = std::system_error(EPIPE, std::generic_category(), "write after close()");
  } else if (const Result<void> room = writer_.has_room_for(bytes.size()); !room) {
    fail(room.error());
    close();
  } else {
    drain_is_due_ = true;
    if (delivering_) return writer_.write_through(bytes);  // This very tick sends the rest.
    writer_.write(bytes);
    wake();
  }
}

void StreamEvent::close_output() {
  if (output_ == Output::Open) output_ = Output::Ending;
  wake();
}

void StreamEvent::close() {
  if (!closing_) last_input_by_ = detail::never;
  closing_ = true;
  wake();
}

}  // namespace eventloop
