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
  std::function<void(const WorkerExit&)> on_exit{};  // Once per run. It may call stop().
  bool stop_on_signals = true;                       // SIGINT and SIGTERM call stop().
  bool announce = true;  // With Output::Forward: say on stderr who fails, restarts or is given up.

  // With Output::Forward: gets each line, in place of our stdout and stderr.
  std::function<void(const std::string& name, Stream, std::string_view line)> on_line{};
};

class SupervisorEvent : public Event {
 public:
  using LastExits = std::map<std::string, ExitStatus>;
  using Callback = std::function<void(Result<LastExits>)>;

  // The Result fails when a worker could not be launched, or 1 GiB of kept output went unread.
  // The other workers are stopped first. With no `callback`, the error is thrown from run().
  explicit SupervisorEvent(SupervisorOptions options, Callback callback = nullptr);

  // Drops pending restarts and stops every worker. A second call can only shorten the grace.
  void stop() { stop(options_.grace); }
  void stop(Delay grace);

  std::size_t running() const;  // How many are up now. It can be 0 while a restart is due.

  // With Output::Keep. Each consumes what it returns, and they work after the end too.
  std::string read() { return take_lines(Stream::Out); }  // "[name] line\n", worker by worker.
  std::string read_error() { return take_lines(Stream::Err); }
  std::string read_output_of(const std::string& name) { return take_bytes(name, Stream::Out); }
  std::string read_error_of(const std::string& name) { return take_bytes(name, Stream::Err); }

  std::string describe() const override { return "supervisor"; }

 private:
  //           launch()              its callback
  //   Due  ------------->  Running  ------------>  Exited  ------>  Finished
  //    ^                                             |
  //    +------------------ the policy's delay -------+
  enum class State { Due, Running, Exited, Finished };

  struct Worker {
    std::string name;
    const SupervisorOptions::Worker* options;  // Until cleanup().
    State state = State::Due;
    TimePoint time{};  // When it is due, was launched or was seen to exit, by state.
    std::shared_ptr<ProcessEvent> process{};
    ExitStatus status{};
    int failures = 0;
    std::map<Stream, detail::KeptOutput> kept{};
  };

  Next start() override;
  Next tick() override;
  void trigger() override;
  void cleanup() noexcept override;

  Next advance(Worker& worker);
  void launch(Worker& worker);
  void note_exit(Worker& worker, const Result<ProcessOutput>& result);
  void handle_exit(Worker& worker);
  void announce(const WorkerExit& exit);
  void fail(const std::system_error& error);

  void listen_to(Worker& worker);
  void deliver_lines();
  std::string take_lines(Stream stream);
  std::string take_bytes(const std::string& name, Stream stream);
  void require_kept_output() const;

  SupervisorOptions options_;
  std::vector<Worker> workers_;
  std::vector<std::shared_ptr<Event>> signal_events_;
  bool stopping_ = false;
  TimePoint end_of_grace_ = detail::never;
  detail::Forwarder forwarder_;
  std::vector<std::tuple<const Worker*, Stream, std::string>> lines_;  // For on_line.
  std::size_t kept_size_ = 0;
  Result<LastExits> result_{LastExits{}};
  Callback callback_;
};

}  // namespace eventloop
