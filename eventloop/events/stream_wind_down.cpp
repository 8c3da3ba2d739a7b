// What a StreamEvent does when its loop winds down. One that reads goes on as usual, for only the
// program knows whether an answer is owed. One that only writes may be where the other events' last
// words are to go, so it waits in the background, and closes after them.

#include "eventloop/events/stream_event.hpp"
#include "eventloop/support/callback.hpp"

namespace eventloop {

void StreamEvent::wind_down() {
  was_told_to_wind_down_ = true;
  wake();
}

void StreamEvent::on_wind_down(std::function<void()> callback) {
  if (!active()) return;
  on_wind_down_ = detail::required(std::move(callback));
  if (was_told_to_wind_down_) wake();
}

// Input that is waiting goes first, or a callback that closes idle streams would drop it.
bool StreamEvent::has_input_to_hand_over() {
  if (unit_ == Unit::None || paused_ || input_ == Input::Ended) return false;
  return input_ != Input::Reading || detail::bytes_waiting(writer_.fd()) > 0;
}

void StreamEvent::see_to_wind_down() {
  if (on_wind_down_ && active() && state_ == State::Open && !has_input_to_hand_over()) {
    std::exchange(on_wind_down_, nullptr)();
  }
  keep_loop_alive_while_busy();
}

void StreamEvent::keep_loop_alive_while_busy() {
  if (!was_told_to_wind_down_ || !active()) return;
  keep_loop_alive(state_ != State::Open || unit_ != Unit::None || unsent() > 0);
}

void StreamEvent::close_last() { close(); }

bool StreamEvent::cut_off() {
  wake();
  if (state_ == State::Over) return false;
  const bool had_more_to_come = state_ == State::Open && on_drain_ && unsent() > 0;
  if (const Result<void> sent = writer_.flush(); !sent) note_error(sent.error());
  if (state_ == State::Open && unit_ == Unit::None && unsent() == 0 && !had_more_to_come) {
    keep_loop_alive(false);  // Those who are being cut off may have last words too.
    return false;
  }

  // Whoever calls close() wants no more input, so then none is lost.
  const bool was_open = std::exchange(state_, State::Over) == State::Open;
  const bool was_reading = was_open && unit_ != Unit::None;
  const std::size_t unread = was_reading ? buffer_.size() + detail::bytes_waiting(writer_.fd()) : 0;
  const std::size_t not_sent = detail::Closer::left_to_send(writer_);
  const bool is_a_loss = unread > 0 || not_sent > 0 || had_more_to_come;
  // If the kernel has all of a finished answer, it can still deliver that after we have closed.
  if (writer_.discard() > 0 || (was_open && is_a_loss)) detail::Closer::reset_at_close(writer_);
  if (is_a_loss || (was_open && callback_)) {
    fail(detail::cut_off_error(describe() + ", with " + std::to_string(not_sent) +
                               " bytes not sent and " + std::to_string(unread) + " not read"));
  }
  return is_a_loss;
}

}  // namespace eventloop
