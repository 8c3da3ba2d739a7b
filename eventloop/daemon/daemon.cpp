#include "eventloop/daemon/daemon.hpp"

#include <unistd.h>

#include <atomic>

#include "eventloop/support/text.hpp"

namespace eventloop {
namespace {

using namespace std::chrono_literals;

// A pid and not a bool, so that a forked child may run a daemon of its own.
std::atomic<pid_t> process_with_a_daemon = 0;

}  // namespace

int Daemon::run() {
  if (state_ != State::New) throw std::logic_error("this daemon has been run: make another");
  if (process_with_a_daemon.exchange(::getpid()) == ::getpid()) {
    throw std::logic_error("another daemon is running in this process: only one can at a time");
  }
  state_ = State::Starting;
  guarded([&] { prepare_process(); });
  if (loop_) {
    guarded([&] { loop_->run([&] { start_up(); }); });  // Until shutdown(), or an exception.
    wind_down();
    ending_ == Ending::Restart ? restart() : tear_down_plugins();
  }
  loop_.reset();
  log_.stop_sharing_stderr();
  pid_file_.reset();
  launcher_ = {};
  process_with_a_daemon = 0;
  return exit_code_;
}

// Whatever can fail is tried before going to the background, while there is a terminal to tell.
void Daemon::prepare_process() {
  std::optional<Fd> handover = detail::Rerun::take_handover();
  if (restart_interval_ > 0s) rerun_.emplace();
  log_.open();
  if (!pid_path_.empty()) pid_file_.emplace(pid_path_, handover ? std::move(*handover) : Fd{});
  if (in_background_ && !handover) {
    launcher_ = detail::go_to_background();
    process_with_a_daemon = ::getpid();
    log_.open();
    if (pid_file_) pid_file_->write_our_pid();
  }
  if (in_background_) detail::let_go_of_terminal_and_directory();
  in_background_ ? log_.replace_stderr_with_syslog() : log_.share_stderr();
  loop_.emplace();
}

void Daemon::start_up() {
  // SIGPIPE and SIGXFSZ are watched only so that a failed write is an error and not our death.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGPIPE, SIGXFSZ}) {
    watch(signal);
  }
  for (const SignalListener& listener : signal_listeners_) watch(*listener.signals.begin());

  for (auto& plugin : std::exchange(plugins_to_set_up_, {})) add_plugin(std::move(plugin));
  initialize();
  for (const auto& listener : init_listeners_) listener();
  state_ = State::Running;
  if (!start_up_is_doomed_) launcher_.report_success();
  debug(1, "started");
  if (is_shutting_down()) return shutdown();

  loop_->add<TimerEvent>(0s, [this] {
    // A period of zero would skip the timer queue, and so get ahead of a SIGTERM that is waiting.
    beat_ = add<IntervalEvent>(std::max<Duration>(interval_, 1ns), [this] { execute_once(); });
    execute_once();
  });
  if (!rerun_) return;
  loop_->add<TimerEvent>(restart_interval_, [this] {
    if (ending_ == Ending::NotYet) ending_ = Ending::Restart;
    loop_->quit();
  });
}

void Daemon::execute_once() {
  if (is_shutting_down()) return beat_->cancel();
  const TimePoint begin = loop_->now();
  ++iterations_;
  execute();
  const Duration took = loop_->now() - begin;
  if (took <= interval_ || interval_ == 0s) return;
  debug(2, "overrun: execute() took " + detail::to_text(took) + ", and the interval is " +
               detail::to_text(interval_));
}

void Daemon::watch(int signal) {
  if (::sigismember(&watched_signals_, signal) == 1) return;
  loop_->add<SignalEvent>(signal, [this, signal] { hear(signal); });
  ::sigaddset(&watched_signals_, signal);
}

void Daemon::hear(int signal) {
  if (signal == SIGINT || signal == SIGTERM) {
    shutdown();
    if (++stop_signals_heard_ > 1) stop_children();
  }
  try {
    if (signal == SIGHUP) log_.open();
  } catch (const std::system_error& error) {
    log(error.what());
  }
  for (const SignalListener& listener : signal_listeners_) {
    if (listener.signals.contains(signal)) listener.call(signal);
  }
}

void Daemon::shutdown() {
  ending_ = Ending::Stop;
  if (loop_) loop_->quit();
}

// The loop goes on turning meanwhile: it reads the children's last output, and hears more signals.
void Daemon::wind_down() {
  if (ending_ == Ending::NotYet) shutdown();  // User code has called the loop's quit().
  debug(1, "shutting down");
  for (const auto& listener : shutdown_listeners_) call_in_loop(listener);
  for (const std::shared_ptr<Event>& child : stop_children()) {
    child->keep_loop_alive(true);
    while (child->active()) guarded([&] { loop_->step(); });
  }
}

// The loop must not turn after this: a plugin's events and listeners would outlive its tear-down.
void Daemon::tear_down_plugins() {
  for (const auto& plugin : plugins_) call_in_loop([&] { plugin->tear_down(*this); });
}

// A blocked signal waits, even across execve(), until the new program watches it. So none is lost
// in between, and none meets the default action, which for SIGHUP is death.
void Daemon::restart() {
  ::pthread_sigmask(SIG_BLOCK, &watched_signals_, nullptr);
  guarded([&] { loop_->step(0s); });  // Hears those that came before the block.
  tear_down_plugins();

  sigset_t waiting;
  ::sigpending(&waiting);
  const bool told_to_stop =
      ::sigismember(&waiting, SIGINT) == 1 || ::sigismember(&waiting, SIGTERM) == 1;
  if (ending_ == Ending::Restart && !told_to_stop) {
    debug(1, "restarting");
    loop_.reset();
    log_.stop_sharing_stderr();
    const Fd none;
    guarded([&] { rerun_->execute(pid_file_ ? pid_file_->file() : none); });
  }
  ::pthread_sigmask(SIG_UNBLOCK, &watched_signals_, nullptr);
}

void Daemon::debug(int level, std::string_view message) {
  if (debug_ && level <= debug_level_) log(message);
}

void Daemon::guarded(const std::function<void()>& action) {
  try {
    action();
  } catch (...) {
    const std::string why = detail::current_exception_text();
    log_.write("error: " + why, true);
    launcher_.report_failure(why);
    exit_code_ = EXIT_FAILURE;
    shutdown();
  }
}

EventLoop& Daemon::running_loop() {
  if (loop_ && process_with_a_daemon == ::getpid()) return *loop_;
  throw std::logic_error("no daemon runs here: start children in initialize() or execute()");
}

void Daemon::call_in_loop(const std::function<void()>& action) {
  const detail::LoopScope scope{*loop_, detail::LoopScope::Call::Add};  // So that add<>() works.
  guarded(action);
}

}  // namespace eventloop
