// Reads and writes a descriptor without blocking: a socket, either end of a pipe, a terminal, a
// file, or a dup() of stdout. The callback runs once, at the end, and fails if anything was lost.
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
#include "eventloop/events/reply_limit.hpp"
#include "eventloop/support/input_buffer.hpp"
#include "eventloop/system/closer.hpp"
#include "eventloop/system/writer.hpp"

namespace eventloop {

class StreamEvent : public Event, public std::enable_shared_from_this<StreamEvent> {
 public:
  using Callback = std::function<void(Result<void>)>;
  using TextCallback = std::function<void(std::string_view)>;  // The text lasts until it returns.

  explicit StreamEvent(Fd fd, Callback callback = {});

  // Nothing is read until one of these two is called. A later call takes over where the last left.
  void on_line(TextCallback callback) { read_with(std::move(callback), Unit::Lines); }
  void on_bytes(TextCallback callback) { read_with(std::move(callback), Unit::Bytes); }
  void pause_input(bool paused);

  // With this, the stream stays open after the end of its input. Without, it closes then, as soon
  // as there is nothing more to send.
  void on_input_end(std::function<void()> callback);

  // What one pass writes goes out together. False if the stream has closed or failed.
  bool write(std::string_view bytes);
  std::size_t unsent() const { return writer_.unsent(); }
  void on_drain(std::function<void()> callback);  // Each time that falls to 0.

  void close_output();  // Ends our half, after what was written. Input goes on.
  void close();         // Sends the rest, and ends the event. cancel() would drop the rest.

  // Once, when the loop is winding down and no input is waiting to be handed over.
  void on_wind_down(std::function<void()> callback);

  std::string describe() const override { return "stream on fd " + std::to_string(number_); }

 private:
  //          close(), or both halves            the other side
  //          have ended                         has everything
  //   Open  ------------------------>  Closing  --------------->  Over
  //     |                                 |                        ^
  //     +---------------------------------+-- an error, cut_off() -+
  enum class State { Open, Closing, Over };

  // While it is Open, each half has a state of its own.
  //
  //             a read gives 0          the last line has gone
  //   Reading  --------------->  Ending  ---------------->  Ended
  //    |   ^
  //    v   |  in Backlog, lines that have been read are waiting for the callback
  //   Backlog
  enum class Input { Reading, Backlog, Ending, Ended };

  //          close_output()            all is sent
  //   Open  ---------------->  Ending  ----------->  Ended      (Broken: a write has failed.)
  enum class Output { Open, Ending, Ended, Broken };

  enum class Unit { None, Lines, Bytes };  // What the input callback wants.

  Next start() override;
  Next tick() override;
  void trigger() override;
  void cleanup() noexcept override;

  void read();
  bool wants_input() const;
  void read_chunk();
  void hand_over_backlog();
  void end_input();
  void hand_over(std::string_view text);
  void send();
  void end_output();
  Next what_to_wait_for();
  Next wait_while_open();
  Next wait_while_broken();
  Next wait_while_closing();
  void note_error(const std::system_error& error);
  void fail(const std::system_error& error);
  void read_with(TextCallback callback, Unit unit);
  void refuse_write();

  // In stream_wind_down.cpp.
  void wind_down() override;
  void close_last() override;
  bool cut_off() override;
  bool has_input_to_hand_over();
  void see_to_wind_down();
  void keep_loop_alive_while_busy();

  State state_ = State::Open;
  Input input_ = Input::Reading;
  Output output_ = Output::Open;
  Unit unit_ = Unit::None;
  bool paused_ = false;
  bool was_told_to_wind_down_ = false;
  bool was_closed_by_its_input_ = false;

  detail::Writer writer_;  // It holds the Fd.
  int number_;
  detail::InputBuffer buffer_;
  detail::ReplyLimit replies_;
  detail::Closer closer_;
  std::optional<std::system_error> error_;  // Empty while all is well.

  TextCallback on_input_;
  std::function<void()> on_input_end_;
  std::function<void()> on_drain_;
  std::function<void()> on_wind_down_;
  Callback callback_;
};

}  // namespace eventloop
