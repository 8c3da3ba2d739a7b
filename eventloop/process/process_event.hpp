// Runs a child process, feeds its input, reads both of its outputs, and reports how it ended.
//
//   loop.add<ProcessEvent>(Command{{"ls", "-l"}}, [](Result<ProcessOutput> ls) {
//     std::cout << ls.value().status << '\n' << ls.value().out;
//   });
//
// The Result fails when the child could not start, or printed over 1 GiB for us to collect.
// A non-zero exit is a value: check status.ok(). The child's process group ends with this event.
#pragma once

#include <functional>

#include "eventloop/core/event.hpp"
#include "eventloop/process/detail/child.hpp"
#include "eventloop/support/delay.hpp"
#include "eventloop/support/line_buffer.hpp"
#include "eventloop/support/result.hpp"

namespace eventloop {

enum class Stream { Out, Err };

struct ProcessOutput {
  ExitStatus status{};
  std::string out{};
  std::string err{};
};

class ProcessEvent : public Event {
 public:
  using Callback = std::function<void(Result<ProcessOutput>)>;
  using TextCallback = std::function<void(Stream, std::string_view)>;  // Valid during the call.

  // With no `callback`, an error is thrown from run().
  explicit ProcessEvent(Program program, Callback callback = nullptr);

  // Instead of collecting the output, hand it over as it comes: by line, without the line ending
  // and in pieces if over 64 MiB, or as raw bytes. Call one of these, once, straight after add().
  void on_line(TextCallback callback) { stream_to(std::move(callback), Delivery::Lines); }
  void on_bytes(TextCallback callback) { stream_to(std::move(callback), Delivery::Bytes); }

  // For a reader that cannot keep up. While paused the pipes fill, and then the child waits.
  // Their end is not seen either, so a stop() takes its whole grace.
  void pause_output(bool paused);

  // For a Command with keep_input_open. What the child does not stay to read is dropped.
  void write(std::string_view text);
  void close_input();  // End of file, after what has been written.

  // Sends SIGTERM to the child's group, and SIGKILL after the grace. The callback still runs.
  // A second call can only shorten the grace.
  void stop(Delay grace = std::chrono::seconds{5});

  void send_signal(int signal);  // To the child alone. Does nothing when there is none.
  bool running() const { return child_.has_value(); }
  pid_t pid() const;  // Throws when it is not running().

  std::string describe() const override { return name_; }

 private:
  enum class State { Running, Stopping, Killed };
  enum class Delivery { Collect, Lines, Bytes };

  Next start() override;
  Next tick() override;
  void trigger() override;
  void cleanup() noexcept override;

  bool is_over();
  Next waits();
  void finish();
  void write_input();
  void read_output(Stream stream);
  void deliver(Stream stream, std::string_view bytes);
  void stream_to(TextCallback callback, Delivery delivery);
  Fd& pipe_of(Stream stream) { return stream == Stream::Out ? child_->out() : child_->err(); }
  detail::LineBuffer& lines_of(Stream stream) { return stream == Stream::Out ? out_ : err_; }

  Program program_;
  std::string name_ = "fork";
  std::optional<detail::Child> child_;
  State state_ = State::Running;
  TimePoint kill_time_ = detail::never;

  detail::ByteQueue input_;
  bool more_input_may_come_ = false;

  Delivery delivery_ = Delivery::Collect;
  bool paused_ = false;
  detail::LineBuffer out_;
  detail::LineBuffer err_;
  TextCallback on_text_;

  Result<ProcessOutput> result_{ProcessOutput{}};
  Callback callback_;
};

}  // namespace eventloop
