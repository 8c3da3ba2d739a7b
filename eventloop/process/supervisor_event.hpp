// Keeps a set of named child processes running, and stops them in good order. It is an ordinary
// Event, made of ProcessEvents, and is done when no worker is running or due to restart.
//
//   loop.add<SupervisorEvent>(SupervisorOptions{
//       .workers = {{"web", Command{{"./web"}}, Restart::always(1s)},
//                   {"mail", Fork{send_mail}, Restart::backoff()}}});
//   loop.run();  // Until Ctrl-C.
#pragma once

#include <map>
#include <vector>

#include "eventloop/process/detail/forwarder.hpp"
#include "eventloop/process/detail/kept_output.hpp"
#include "eventloop/process/detail/terminal_signals.hpp"
#include "eventloop/process/process_event.hpp"
#include "eventloop/process/restart.hpp"

namespace eventloop {

enum class Output {
  Forward,  // As "[name] a line", to our own stdout or stderr.
  Keep,     // In memory, for read() and its kin.
};

struct SupervisorOptions {
  struct Worker {
    std::string name;
    Program program;
    Restart restart = Restart::on_failure();
  };

  std::vector<Worker> workers{};             // They start in this order.
  Duration grace = std::chrono::seconds{5};  // From SIGTERM to SIGKILL.
  Output output = Output::Forward;
  std::function<void(const WorkerExit&)> on_exit{};  // Once per run.
  bool stop_on_signals = true;  // SIGINT, SIGTERM and a closed terminal call stop().
  bool announce = true;  // With Output::Forward: say on stderr who ends, restarts or is given up.

  // With Output::Forward: gets each line, in place of our stdout and stderr.
  std::function<void(const std::string& name, Stream, std::string_view line)> on_line{};

  // With either Output: gets each announcement, in place of our stderr.
  std::function<void(const std::string& name, const std::string& text)> on_announce{};
};

struct WorkerStatus {
  std::string name{};
  std::optional<pid_t> pid{};  // Empty while it is down.
  TimePoint since{};           // When it came up, or went down.
  int restarts = 0;
  std::optional<ExitStatus> last_exit{};
};

class SupervisorEvent : public Event {
 public:
  using LastExits = std::map<std::string, ExitStatus>;
  using Callback = std::function<void(Result<LastExits>)>;

  // The Result fails when one of these workers could not be launched at the start, or when output
  // was lost. With no `callback`, the error is thrown from run().
  explicit SupervisorEvent(SupervisorOptions options, Callback callback = nullptr);

  // Drops pending restarts and stops every worker. A second call can only shorten the grace.
  void stop() { stop(options_.grace); }
  void stop(Delay grace);
  void stop_now();  // With no grace, and without waiting for a slow reader of our output.

  // Any callback may call these. A name that is unknown, or taken, throws std::invalid_argument.
  // Once the supervisor is stopping or over they start nothing, and answer false.
  bool add_worker(SupervisorOptions::Worker plan);
  bool restart_worker(const std::string& name);  // Stops it, and then starts it at once.
  void remove_worker(const std::string& name);   // Stops it with the grace, and forgets it.

  std::vector<WorkerStatus> status() const;  // In the order added.
  std::size_t running() const;  // How many are up now. It can be 0 while a restart is due.

  // With Output::Keep. Each consumes what it returns, and they work after the end too.
  std::string read() { return kept().take_lines(Stream::Out); }  // "[name] line\n", by worker.
  std::string read_error() { return kept().take_lines(Stream::Err); }
  std::string read_output_of(const std::string& name) { return take_bytes(name, Stream::Out); }
  std::string read_error_of(const std::string& name) { return take_bytes(name, Stream::Err); }

  std::string describe() const override { return "supervisor"; }

 private:
  //           launch()              note_exit()           handle_exit()
  //   Due  ------------->  Running  ------------>  Exited  ------------>  Finished
  //    ^                                             |                       |
  //    +------------------ the policy's delay -------+--- restart_worker() --+
  enum class State { Due, Running, Exited, Finished };

  // The state says what is. This says what is wanted when the run is over.
  enum class Wish { FollowPolicy, Restart, Stop };

  struct Worker {
    SupervisorOptions::Worker plan;
    std::size_t order;  // 0 for the first one added, and so on.
    State state = State::Finished;
    Wish wish = Wish::FollowPolicy;
    TimePoint time{};  // When it is due, was launched or was seen to exit, by state.
    std::shared_ptr<ProcessEvent> process{};
    std::map<Stream, detail::LineBuffer> lines{};
    WorkerExit exit{};  // Of its last run.
    WorkerStatus status{};
  };
  using WorkerPtr = std::shared_ptr<Worker>;  // A callback may remove the one that we are at.

  Next start() override;
  Next tick() override;
  void trigger() override;
  void cleanup() noexcept override;
  void wind_down() override;

  void watch_signals();
  std::vector<WorkerPtr> whose_turn_it_is() const;
  void advance(const WorkerPtr& worker);
  void enter(const WorkerPtr& worker, State state, TimePoint time);
  void launch_if_due(const WorkerPtr& worker);
  void note_exit(const WorkerPtr& worker, const Result<ProcessOutput>& result);
  void end_run(const WorkerPtr& worker);
  void handle_exit(const WorkerPtr& worker);
  void announce(const WorkerExit& exit);
  void note_output(const WorkerPtr& worker, Stream stream, std::string_view bytes);
  void pass_on_lines(Worker& worker, Stream stream);
  void flush();
  Next finish_output();

  WorkerPtr enlist(SupervisorOptions::Worker plan);
  WorkerPtr find(const std::string& name) const;
  void start_afresh(const WorkerPtr& worker);
  void retire(const WorkerPtr& worker);
  void fail(const std::system_error& error);
  bool has_work() const { return !running_.empty() || !agenda_.empty(); }
  detail::KeptOutput& kept();
  std::string take_bytes(const std::string& name, Stream stream);

  SupervisorOptions options_;
  std::map<std::string, WorkerPtr> workers_;
  std::map<std::string, WorkerPtr> running_;  // With those that are removed but have not ended.
  // Those that are Due or Exited, by time and order. A tick looks at no others, however many.
  std::map<std::pair<TimePoint, std::size_t>, WorkerPtr> agenda_;
  std::size_t added_ = 0;
  std::string last_to_exit_;

  bool start_failed_ = false;
  bool stopping_ = false;
  TimePoint end_of_grace_ = detail::never;
  Duration patience_ = std::chrono::seconds{1};  // After the grace, with a reader that stalls.

  detail::TerminalSignals signals_;
  detail::Forwarder forwarder_;
  detail::KeptOutput kept_;
  std::vector<std::pair<WorkerPtr, Stream>> heard_;  // Who has printed since the last tick.
  Result<void> outcome_;
  Callback callback_;
};

}  // namespace eventloop
