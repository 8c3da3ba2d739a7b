// Reads and writes a descriptor without blocking: a socket, either end of a pipe, a terminal, a
// file, or a dup() of stdout. The callback runs once, at the end, and fails if anything was not
// sent.
//
//   auto stream = add<StreamEvent>(std::move(socket), [](Result<void> end) { ... });
//   stream->write("What is your name?\n");
//   stream->on_line([stream](std::string_view name) {
//     stream->write("Goodbye, " + std::string{name} + "\n");
//     stream->close();
//   });
#pragma once

#include <functional>
#include <optional>

#include "eventloop/core/event.hpp"
#include "eventloop/events/detail/linger.hpp"
#include "eventloop/events/detail/writer.hpp"
#include "eventloop/support/line_buffer.hpp"

namespace eventloop {

class StreamEvent : public Event, public std::enable_shared_from_this<StreamEvent> {
 public:
  using Callback = std::function<void(Result<void>)>;
  using TextCallback = std::function<void(std::string_view)>;  // The text lasts until it returns.

  explicit StreamEvent(Fd fd, Callback callback = {});

  // Nothing is read until one of these two is called. A later call takes over where the last left.
  void on_line(TextCallback callback) { read_with(std::move(callback), Delivery::Lines); }
  void on_bytes(TextCallback callback) { read_with(std::move(callback), Delivery::Bytes); }
  void pause_input(bool paused);

  // With this, the stream stays open after the end of its input. Without, that end means close().
  void on_input_end(std::function<void()> callback);

  void write(std::string_view bytes);  // What one pass writes goes out together.
  std::size_t unsent() const { return writer_.unsent(); }
  void on_drain(std::function<void()> callback);  // Each time that falls to 0.

  void close_output();  // Ends our half, after what was written. Input goes on.
  void close();         // Sends the rest, and ends the event. cancel() would drop the rest.

  std::string describe() const override { return "stream on fd " + std::to_string(number_); }

 private:
  enum class Delivery { Nothing, Lines, Bytes };
  enum class Output { Open, Ending, Ended };

  Next start() override { return Next::when_woken(); }
  Next tick() override;
  void trigger() override;
  void cleanup() noexcept override;
  void wind_down() override;

  void read_with(TextCallback callback, Delivery delivery);
  bool takes_input() const;
  bool receive();
  void deliver_buffered();
  void deliver(std::string_view text);
  void end_of_buffered();
  void send();
  void end_output();
  Next waits();
  Next finish_closing();
  Next end();
  void fail(const std::system_error& error);

  detail::Writer writer_;  // It holds the Fd.
  int number_;
  Output output_ = Output::Open;
  bool drain_is_due_ = false;
  std::size_t replies_ = 0;        // What on_input_ has added to the backlog ...
  std::size_t largest_reply_ = 0;  // ... and the most that it wrote in one call.

  detail::LineBuffer lines_;
  Delivery delivery_ = Delivery::Nothing;
  bool at_start_ = true;
  bool paused_ = false;
  bool held_back_ = false;  // lines_ may have more to give, without a read.
  bool delivering_ = false;
  bool input_ended_ = false;

  TimePoint last_input_by_ = detail::never;  // Set by wind_down().

  bool closing_ = false;
  bool broken_ = false;  // Nothing more can be sent.
  std::optional<detail::Linger> linger_;
  Result<void> result_;

  TextCallback on_input_;
  std::function<void()> on_input_end_;
  std::function<void()> on_drain_;
  Callback callback_;
};

}  // namespace eventloop
