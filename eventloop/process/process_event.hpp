// Runs a child process, feeds its input, reads both of its outputs, and reports how it ended.
//
//   loop.add<ProcessEvent>(Command{{"ls", "-l"}}, [](Result<ProcessOutput> ls) {
//     std::cout << ls.value().status << '\n' << ls.value().out;
//   });
//
// The Result fails when the child could not be started or killed, or over 1 GiB had to be held for
// it. A non-zero exit is a value: check status.ok(). After a cancel(), cleanup() kills the child's
// whole process group, and sleeps for the moment that it takes to die.
#pragma once

#include <functional>

#include "eventloop/core/event.hpp"
#include "eventloop/process/child.hpp"
#include "eventloop/process/child_input.hpp"
#include "eventloop/process/child_output.hpp"
#include "eventloop/support/delay.hpp"

namespace eventloop {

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
  // and in parts if over 64 MiB, or as raw bytes. Call one of these, once, straight after add().
  void on_line(TextCallback callback) { output_.send_to(std::move(callback), Delivery::Lines); }
  void on_bytes(TextCallback callback) { output_.send_to(std::move(callback), Delivery::Bytes); }

  // For a reader that cannot keep up. While paused a pipe fills, and then the child waits. What
  // is in the pipe when the child ends is still handed over.
  void pause_output(bool paused);
  void pause_output(Stream stream, bool paused);

  // For a Command with keep_input_open.
  void write(std::string_view text);
  void close_input();  // End of file, after what has been written.

  // Input that has not gone into the child's pipe, or never will because the child has closed it.
  std::size_t unsent() const { return input_.unsent(); }
  void on_drain(std::function<void()> callback);  // Each time that unsent() falls to 0.

  // Sends SIGTERM to the child's group, and SIGKILL after the grace. The callback still runs.
  // A second call can only shorten the grace.
  void stop(Delay grace = std::chrono::seconds{5});
  void stop_after(Delay timeout);  // From now, in place of any earlier one. It sets timed_out.
  bool stopping() const { return state_ != State::Running && state_ != State::Lingering; }
  void cancel_now();  // cancel(), but the child is dead and reaped before this returns.

  // False when there is no child, or the kernel refused.
  bool send_signal(int signal);  // To the child alone.
  bool send_signal_to_group(int signal);

  bool running() const { return child_.has_value(); }
  pid_t pid() const;  // Throws when it is not running().

  std::string describe() const override { return name_; }

 private:
  // In any state, the event is done as soon as is_over(). Most children never leave the first.
  //
  //                  Running -------------------------------+
  //                   |   |                                 | stop(), for a Fork that has a
  //   it exits, but   |   | stop()                          | StopFlag: SIGTERM to it alone
  //   leaves helpers  v   |                                 v
  //            Lingering  |                           FinishingItsJob
  //   their time is   |   |                                 | it exits, but leaves helpers
  //   up, or stop()   v   v                                 |
  //                  Stopping  <----------------------------+     (SIGTERM to the whole group)
  //                     | the grace is up, here or in FinishingItsJob
  //                     v
  //                   Killed                                      (SIGKILL to the whole group)
  enum class State { Running, Lingering, FinishingItsJob, Stopping, Killed };
  using Delivery = detail::ChildOutput::Delivery;

  Next start() override;
  Next tick() override;
  void trigger() override;
  void cleanup() noexcept override;
  void wind_down() override { stop(forever); }  // The loop holds the deadline.
  bool cut_off() override;

  bool is_over() const;
  Next while_running();
  Next while_lingering();
  Next while_finishing_its_job();
  Next while_stopping();
  Next while_killed();
  Next when_anything_happens();
  Next finish();
  void write_input_and_read_output();
  void terminate_group();
  void kill();
  void note_any_error(const Result<void>& outcome);

  Program program_;
  std::string name_ = "fork";
  std::optional<detail::Child> child_;
  detail::ChildInput input_;
  detail::ChildOutput output_{*this};

  State state_ = State::Running;
  TimePoint timeout_ = detail::never;  // Set by stop_after().
  TimePoint end_of_grace_ = detail::never;
  Duration linger_left_ = Command{}.linger;
  TimePoint linger_counted_to_;

  ProcessOutput result_;
  std::optional<std::system_error> error_;  // Empty while all is well.
  std::function<void()> on_drain_;
  Callback callback_;
};

}  // namespace eventloop
