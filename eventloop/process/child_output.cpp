#include "eventloop/process/child_output.hpp"

#include "eventloop/support/callback.hpp"
#include "eventloop/system/chunk.hpp"
#include "eventloop/system/pipe.hpp"

namespace eventloop::detail {

// Both pipes are served as they become ready. Waiting on just one of them would deadlock as soon as
// the child blocked on the other.
Result<void> ChildOutput::read() {
  for (Channel& each : channels_) {
    if (each.paused || !each.pipe.is_open()) continue;
    const Result<std::size_t> size = read_from(each);
    if (!size) return size.error();
  }
  return {};
}

Next ChildOutput::when_readable() {
  Next next = Next::when_woken();
  for (Channel& each : channels_) {
    if (!each.paused && each.pipe.is_open()) next |= Next::when_readable(each.pipe);
  }
  return next;
}

Result<std::size_t> ChildOutput::read_from(Channel& channel) {
  const Result<Chunk> chunk = read_chunk(channel.pipe, Reading::Plain, channel.pipe.name());
  // EIO is how a pseudo-terminal says that it has ended.
  if (!chunk && chunk.error().code() != std::errc::io_error) return chunk.error();
  if (!chunk || chunk.value().at_end) {
    channel.pipe.close();  // A pipe at its end is readable for ever: the loop would spin.
    return 0;
  }
  const std::string_view bytes = chunk.value().bytes();
  if (delivery_ == Delivery::Bytes) {
    if (!bytes.empty()) hand_over(channel.stream, bytes);
    return bytes.size();
  }
  if (channels_[0].buffer.size() + channels_[1].buffer.size() + bytes.size() > max_collected) {
    return too_much_to_collect(owner_.describe(), "use on_line()");
  }
  channel.buffer.append(bytes);
  if (delivery_ == Delivery::Collect) return bytes.size();
  while (const auto line = channel.buffer.take_line_or_part()) hand_over(channel.stream, *line);
  return bytes.size();
}

void ChildOutput::hand_over(Stream stream, std::string_view text) {
  if (owner_.active()) callback_(stream, text);
}

bool ChildOutput::has_ended() const {
  return !has_writers(channels_[0].pipe) && !has_writers(channels_[1].pipe);
}

// A writer that has left the child's group cannot be killed, and could go on for ever. So from that
// one we take no more than a pipe can hold.
Result<void> ChildOutput::read_the_rest() {
  constexpr std::size_t largest_pipe = std::size_t{1} << 20U;
  for (Channel& each : channels_) {
    for (std::size_t taken = 0; each.pipe.is_open();) {
      const Result<std::size_t> size = read_from(each);
      if (!size) return size.error();
      taken += size.value();
      if ((size.value() == 0 || taken >= largest_pipe) && has_writers(each.pipe)) each.pipe.close();
    }
    const bool has_unfinished_line = delivery_ == Delivery::Lines && !each.buffer.empty();
    if (has_unfinished_line) hand_over(each.stream, each.buffer.take_all());
  }
  return {};
}

void ChildOutput::open(Fd out, Fd err) {
  channel(Stream::Out).pipe = std::move(out);
  channel(Stream::Err).pipe = std::move(err);
}

void ChildOutput::send_to(Callback callback, Delivery delivery) {
  if (callback_) throw std::logic_error("this output is already taken: call on_line() only once");
  if (!owner_.active()) return;
  callback_ = required(std::move(callback));
  delivery_ = delivery;
}

void ChildOutput::close() {
  for (Channel& each : channels_) {
    each.pipe.close();
    release(each.buffer);
  }
  callback_ = nullptr;
}

}  // namespace eventloop::detail
