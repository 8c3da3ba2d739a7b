// Keeps a set of named child processes running, and stops them in good order. It is an ordinary
// Event, made of one Worker for each, and is done when no worker is running or due to restart.
//
//   loop.add<SupervisorEvent>(SupervisorOptions{
//       .workers = {{"web", Command{{"./web"}}, Restart::always(1s)},
//                   {"mail", Fork{send_mail}, Restart::backoff()}}});
//   loop.run();  // Until Ctrl-C.
//
// After a cancel(), cleanup() sleeps for up to a second if our stdout has not taken all their
// lines.
#pragma once

#include <map>
#include <vector>

#include "eventloop/process/forwarder.hpp"
#include "eventloop/process/kept_output.hpp"
#include "eventloop/process/terminal_signals.hpp"
#include "eventloop/process/worker.hpp"

namespace eventloop {

enum class Output {
  Forward,  // As "[name] a line", to our own stdout or stderr.
  Keep,     // In memory, for read() and its kin.
};

struct SupervisorOptions {
  using Worker = WorkerPlan;  // Another name for it.

  std::vector<WorkerPlan> workers{};         // {name, program, restart}, started in this order.
  Duration grace = std::chrono::seconds{5};  // From SIGTERM to SIGKILL.
  Output output = Output::Forward;
  std::function<void(const WorkerExit&)> on_exit{};  // Once per run.
  bool stop_on_signals = true;  // SIGINT, SIGTERM, SIGQUIT and SIGHUP call stop().
  bool announce = true;  // With Output::Forward: say on stderr who ends, restarts or is given up.

  // With Output::Forward: gets each line, in place of our stdout and stderr.
  std::function<void(const std::string& name, Stream, std::string_view line)> on_line{};

  // With either Output: gets each announcement, in place of our stderr.
  std::function<void(const std::string& name, const std::string& text)> on_announce{};
};

class SupervisorEvent : public Event, private detail::Worker::Owner {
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
  bool add_worker(WorkerPlan plan);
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
  using Worker = detail::Worker;

  // A worker that the user knows by name. It stays listed when it has finished.
  struct Entry {
    WorkerStatus status() const {
      return worker ? worker->status() : WorkerStatus{.name = plan.name, .since = added_at};
    }

    WorkerPlan plan;
    std::size_t order;  // 0 for the first one added, and so on.
    TimePoint added_at;
    std::shared_ptr<Worker> worker{};  // The last to have been set to work on it.
  };

  Next start() override;
  Next tick() override;
  void trigger() override;
  void cleanup() noexcept override;
  void wind_down() override { stop(); }
  bool cut_off() override;

  bool may_launch(const Worker& worker) const override;
  void on_launch(const Worker& worker, const std::shared_ptr<ProcessEvent>& process) override;
  void on_exit(const Worker& worker, const WorkerExit& exit) override;
  void on_end(const Worker& worker) override;

  Entry& enlist(WorkerPlan plan);
  void set_to_work(Entry& entry);
  void require_listed(const std::string& name) const;
  Next pass_on_output();
  void watch_signals();
  void announce(const WorkerExit& exit);
  void fail(const std::system_error& error);
  detail::KeptOutput& kept();
  std::string take_bytes(const std::string& name, Stream stream);

  SupervisorOptions options_;
  std::map<std::string, Entry> listed_;
  std::size_t added_ = 0;
  // Those that have not finished. One that was removed may still be ending when its name is given
  // to another. Of two with one name, the older comes first.
  std::multimap<std::string, std::shared_ptr<Worker>> at_work_;

  bool stopping_ = false;
  const Worker* could_not_start_ = nullptr;  // Its launch in start() failed, which ends us.
  std::optional<std::system_error> error_;   // Empty while all is well.
  Callback callback_;

  // A first reading need not look inside these. They pass on Ctrl-C, print lines, and keep them.
  detail::TerminalSignals signals_;
  detail::Forwarder forwarder_{*this};
  detail::KeptOutput kept_{*this};
};

}  // namespace eventloop
