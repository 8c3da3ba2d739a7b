// A long-running service from one method. README.md, beside this file, is the manual.
//
//   class Heartbeat : public eventloop::Daemon {
//     void execute() override { log("beat " + std::to_string(iterations())); }
//   };
//   int main() { return Heartbeat{}.set_loop_interval(1s).run(); }
#pragma once

#include <list>

#include "eventloop/daemon/background.hpp"
#include "eventloop/daemon/children.hpp"
#include "eventloop/daemon/pid_file.hpp"
#include "eventloop/eventloop.hpp"

namespace eventloop {

class Daemon {
 public:
  // Something that a daemon needs for as long as it runs. set_up() may add listeners.
  class Plugin {
   public:
    virtual ~Plugin() = default;
    virtual void set_up(Daemon& /*daemon*/) {}
    virtual void tear_down(Daemon& /*daemon*/) {}  // Only if set_up() returned.
  };

  Daemon() = default;
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;
  virtual ~Daemon() = default;

  // Settings. Each throws once run() has been called. The defaults are with the members, below.
  Daemon& set_loop_interval(Delay interval) { return choose(interval_, interval); }
  Daemon& set_daemonize(bool in_background) { return choose(in_background_, in_background); }
  Daemon& set_pid_file(const std::filesystem::path& path) {
    return choose(pid_path_, rooted(path));
  }
  Daemon& set_log_file(const std::filesystem::path& path) {
    return choose(log_->path, rooted(path));
  }
  Daemon& set_verbose(bool copy_log_to_stderr) { return choose(log_->verbose, copy_log_to_stderr); }
  Daemon& set_debug(bool on) { return choose(debug_, on); }
  Daemon& set_debug_level(int highest_logged) { return choose(debug_level_, highest_logged); }
  Daemon& set_auto_restart_interval(Delay time) { return choose(restart_interval_, time); }
  Daemon& set_task_grace(Delay grace) { return choose(task_grace_, grace); }

  // Listeners are called in the order added.
  Daemon& on_init(std::function<void()> listener);
  Daemon& on_signal(std::function<void(int)> listener);  // Those that would end a process.
  Daemon& on_signal(int signal, std::function<void(int)> listener);
  Daemon& on_shutdown(std::function<void()> listener);
  Daemon& add_plugin(std::shared_ptr<Plugin> plugin);  // Before run(), or in initialize().

  // Returns the exit code: 0 after a graceful end, 1 after an error or lost work. It can be called
  // once. It also returns for an auto-restart, which then happens when the program exits.
  int run();

  // No further execute(). Then the on_shutdown listeners run, and the loop is wound down.
  void shutdown();
  bool is_shutting_down() const { return ending_ != Ending::NotYet; }

  // Children, which get their grace at shutdown. For use from initialize() on.
  std::shared_ptr<ProcessEvent> start_task(Program task, ProcessEvent::Callback callback = nullptr);
  std::shared_ptr<SupervisorEvent> start_workers(SupervisorOptions options,
                                                 SupervisorEvent::Callback callback = nullptr);

  // These work in a task or worker that is a Fork, too.
  void log(std::string_view message) { log_->write(message); }
  void debug(int level, std::string_view message);

  std::uint64_t iterations() const { return iterations_; }  // 1 during the first execute().

 protected:
  virtual void initialize() {}
  virtual void execute() = 0;

 private:
  enum class State { New, Starting, Running };
  enum class Ending { NotYet, Restart, Stop };

  struct SignalListener {
    std::optional<int> only;
    std::function<void(int)> call;
  };

  template <class Setting, class Value>
  Daemon& choose(Setting& setting, const Value& value) {
    if (state_ != State::New) throw std::logic_error("change a daemon's settings before run()");
    setting = value;
    return *this;
  }

  static std::filesystem::path rooted(const std::filesystem::path& path) {
    return path.empty() ? path : std::filesystem::absolute(path);
  }

  void prepare_process();
  void start_up();
  void execute_once();
  void hear(int signal);
  bool asks_us_to_stop(int signal) const;
  void shut_down_in_order();
  void wind_down(Duration grace);
  void leave_process();
  void report_error(const std::string& why);
  void guarded(const std::function<void()>& action);  // An exception is logged, and ends us.
  void call_in_loop(const std::function<void()>& action);
  EventLoop& running_loop();

  Duration interval_ = std::chrono::seconds{1};  // Start to start.
  Duration restart_interval_{};                  // Never.
  Duration task_grace_ = std::chrono::seconds{5};
  std::filesystem::path pid_path_;
  bool in_background_ = false;
  bool debug_ = false;
  int debug_level_ = 1;

  // Lists, because a listener may add another while it is being called.
  std::list<std::function<void()>> init_listeners_;
  std::list<SignalListener> signal_listeners_;
  std::list<std::function<void()>> shutdown_listeners_;
  std::vector<std::shared_ptr<Plugin>> plugins_to_set_up_;
  std::list<std::shared_ptr<Plugin>> plugins_;  // The last to be set up is first.

  State state_ = State::New;
  Ending ending_ = Ending::NotYet;
  std::uint64_t iterations_ = 0;
  unsigned stop_signals_heard_ = 0;
  bool start_up_is_doomed_ = false;
  int exit_code_ = 0;

  // These three outlive the daemon when it restarts.
  std::shared_ptr<detail::Log> log_ = std::make_shared<detail::Log>();
  std::unique_ptr<detail::PidFile> pid_file_;
  std::shared_ptr<detail::SignalListener> signals_;

  detail::Launcher launcher_;
  detail::Children children_{*log_, [this](const auto& action) { guarded(action); }};
  std::shared_ptr<Event> beat_;
  std::optional<EventLoop> loop_;
};

}  // namespace eventloop
