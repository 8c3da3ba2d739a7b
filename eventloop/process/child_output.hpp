// Our ends of a child's stdout and stderr. What comes through them is collected, or handed to a
// callback as lines or as bytes.
//
//   output.read();  // In each tick.
//   if (!output.has_ended()) return output.when_readable();
//   output.read_the_rest();
//   std::cout << output.take(Stream::Out);
#pragma once

#include <array>
#include <functional>

#include "eventloop/core/event.hpp"
#include "eventloop/support/input_buffer.hpp"
#include "eventloop/support/result.hpp"

namespace eventloop {

enum class Stream { Out, Err };

namespace detail {

class ChildOutput {
 public:
  enum class Delivery { Collect, Lines, Bytes };
  using Callback = std::function<void(Stream, std::string_view)>;

  explicit ChildOutput(const Event& owner) : owner_(owner) {}  // Its cancel() ends the callbacks.

  void open(Fd out, Fd err);
  void send_to(Callback callback, Delivery delivery);
  void close();

  Result<void> read();  // One chunk from each pipe that is not paused.
  Next when_readable();
  bool has_ended() const;  // Nobody can write more, though some may be unread.
  Result<void> read_the_rest();
  std::string take(Stream stream) { return channel(stream).buffer.take_all(); }

  void pause(Stream stream, bool paused) { channel(stream).paused = paused; }
  bool is_paused() const { return channels_[0].paused || channels_[1].paused; }

 private:
  struct Channel {
    Stream stream;
    Fd pipe{};
    bool paused = false;
    InputBuffer buffer{};
  };

  Result<std::size_t> read_from(Channel& channel);
  void hand_over(Stream stream, std::string_view text);
  Channel& channel(Stream stream) { return channels_[stream == Stream::Out ? 0 : 1]; }

  const Event& owner_;
  std::array<Channel, 2> channels_{{{Stream::Out}, {Stream::Err}}};
  Delivery delivery_ = Delivery::Collect;
  Callback callback_;
};

}  // namespace detail
}  // namespace eventloop
