// Runs a child process, feeds its input, reads both of its outputs, and reports how it ended.
//
//   loop.add<ProcessEvent>(Command{{"ls", "-l"}}, [](Result<ProcessOutput> ls) {
//     std::cout << ls.value().status << '\n' << ls.value().out;
//   });
//
// The Result fails when the child could not start, or over 1 GiB had to be held for it. A non-zero
// exit is a value: check status.ok(). The child's process group ends with this event.
#pragma once

#include <functional>

#include "eventloop/core/event.hpp"
#include "eventloop/events/detail/writer.hpp"
#include "eventloop/process/detail/child.hpp"
#include "eventloop/support/collector.hpp"
#include "eventloop/support/delay.hpp"
#include "eventloop/support/line_buffer.hpp"
#include "eventloop/support/result.hpp"

namespace eventloop {

enum class Stream { Out, Err };

struct ProcessOutput {
  ExitStatus status{};
  std::string out{};
  std::string err{};
  bool timed_out = false;  // It was stopped by stop_after().
  bool cut_short = false;  // Helpers that it left behind were stopped, so output may be missing.
};

void operator<<(std::ostream&, const ProcessOutput&) = delete;  // Print its .out, .err or .status.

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

  // For a reader that cannot keep up. While paused a pipe fills, and then the child waits. What
  // is in the pipe when the child ends is still handed over.
  void pause_output(bool paused);
  void pause_output(Stream stream, bool paused);

  // For a Command with keep_input_open.
  void write(std::string_view text);
  void close_input();  // End of file, after what has been written.

  // Input that has not gone into the child's pipe, or never will because the child has closed it.
  std::size_t unsent() const { return input_.unsent() + refused_input_; }
  void on_drain(std::function<void()> callback);  // Each time that unsent() falls to 0.

  // Sends SIGTERM to the child's group, and SIGKILL after the grace. The callback still runs.
  // A second call can only shorten the grace.
  void stop(Delay grace = std::chrono::seconds{5});
  void stop_after(Delay timeout);  // From now, in place of any earlier one. It sets timed_out.
  bool stopping() const { return state_ == State::Stopping || state_ == State::Killed; }

  // False when there is no child, or the kernel refused.
  bool send_signal(int signal);  // To the child alone.
  bool send_signal_to_group(int signal);

  bool running() const { return child_.has_value(); }
  pid_t pid() const;  // Throws when it is not running().

  std::string describe() const override { return name_; }

 private:
  // It is over once the child has exited and its output has ended, in whichever state.
  //
  //            it exits               the linger is up              the grace is up
  //   Running ---------->  Lingering ------------------>  Stopping ----------------->  Killed
  //      |                                                   ^
  //      +--------------------- stop() ----------------------+
  enum class State { Running, Lingering, Stopping, Killed };
  enum class Delivery { Collect, Lines, Bytes };

  struct Channel {  // One of the child's two outputs.
    Fd pipe;
    bool paused = false;
    detail::LineBuffer lines;
    detail::Collector collected;
  };

  Next start() override;
  Next tick() override;
  void trigger() override;
  void cleanup() noexcept override;
  void wind_down() override;

  bool is_over();
  bool output_has_ended();
  void kill();
  Next waits();
  void finish();
  Next join_output();
  void write_input();
  void report_drain();
  std::size_t read_output(Stream stream);
  void deliver(Stream stream, std::string_view bytes);
  void stream_to(TextCallback callback, Delivery delivery);
  Channel& channel(Stream stream) { return stream == Stream::Out ? out_ : err_; }
  bool is_paused() const { return out_.paused || err_.paused; }

  Program program_;
  std::string name_ = "fork";
  std::optional<detail::Child> child_;
  State state_ = State::Running;
  TimePoint deadline_ = detail::never;  // Of the linger or of the grace, by state.
  TimePoint timeout_ = detail::never;
  TimePoint paused_since_{};
  Duration linger_ = Command{}.linger;

  detail::Writer input_;
  std::size_t refused_input_ = 0;
  bool more_input_may_come_ = false;
  bool drain_is_awaited_ = false;
  std::function<void()> on_drain_;

  Delivery delivery_ = Delivery::Collect;
  bool writes_elsewhere_ = false;  // To a file or our own streams, where we cannot see the end.
  Channel out_;
  Channel err_;
  TextCallback on_text_;

  ProcessOutput output_;
  Result<void> outcome_;
  Callback callback_;
};

}  // namespace eventloop
