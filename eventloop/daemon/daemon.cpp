#include "eventloop/daemon/daemon.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <set>

#include "eventloop/daemon/rerun.hpp"
#include "eventloop/support/callback.hpp"
#include "eventloop/support/text.hpp"
#include "eventloop/system/signal_mask.hpp"

namespace eventloop {
namespace {

using namespace std::chrono_literals;

// A pid and not a bool, so that a forked child may run a daemon of its own.
std::atomic<pid_t> process_with_a_daemon = 0;

// Whether it ends a process by default, and yet can be caught and is not a fault. The last
// real-time signal is left out: valgrind keeps it for itself.
bool ends_a_process(int signal) {
  const std::set<int> named{SIGHUP,  SIGINT,  SIGQUIT,   SIGUSR1, SIGUSR2, SIGALRM,  SIGTERM,
                            SIGXCPU, SIGPROF, SIGVTALRM, SIGIO,   SIGPWR,  SIGSTKFLT};
  return named.contains(signal) || (signal >= SIGRTMIN && signal < SIGRTMAX);
}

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
    shut_down_in_order();
  }
  leave_process();
  return exit_code_;
}

// ---- Starting.

// Whatever can fail is tried before going to the background, while there is a terminal to tell.
void Daemon::prepare_process() {
  std::optional<Fd> handover = detail::take_handover();
  if (restart_interval_ > 0s) detail::make_room_for_given_descriptors();
  log_->open();
  if (!pid_path_.empty()) {
    pid_file_ =
        std::make_unique<detail::PidFile>(pid_path_, handover ? std::move(*handover) : Fd{});
  }
  if (in_background_ && !handover) {
    launcher_ = detail::go_to_background();
    process_with_a_daemon = ::getpid();
    log_->open();
    if (pid_file_) pid_file_->write_our_pid();
  }
  if (in_background_) detail::let_go_of_terminal_and_directory();
  in_background_ ? log_->replace_stderr_with_syslog() : log_->share_stderr();
  loop_.emplace();
}

void Daemon::start_up() {
  log_->send_backlog_from(*loop_);
  signals_ = std::make_shared<detail::SignalListener>();
  add<SignalEvent>(signals_, [this](int signal) { hear(signal); });
  // SIGPIPE and SIGXFSZ are watched only so that a failed write is an error and not our death.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGPIPE, SIGXFSZ}) {
    signals_->listen_for(signal);
  }
  for (int signal = 1; signal < NSIG; ++signal) {
    const bool would_kill_us = ends_a_process(signal) && detail::has_default_action(signal);
    // A program that blocks a signal has a use for it, such as sigwait() in another thread.
    const bool is_taken = detail::is_blocked(signal) && !detail::was_held_back(signal);
    if (would_kill_us && !is_taken) signals_->listen_for(signal);
  }
  for (const SignalListener& listener : signal_listeners_) {
    if (listener.only) signals_->listen_for(*listener.only);
  }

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
  if (restart_interval_ == 0s) return;
  loop_->add<TimerEvent>(restart_interval_, [this] {
    if (ending_ == Ending::NotYet) ending_ = Ending::Restart;
    loop_->quit();
  });
}

// ---- Running.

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

void Daemon::hear(int signal) {
  if (asks_us_to_stop(signal)) {
    const bool is_usual = signal == SIGINT || signal == SIGTERM;
    const bool is_news = !is_usual && ending_ != Ending::Stop;
    if (is_news) log("shutting down on " + detail::signal_name(signal));
    // A timer's or a limit's signal repeats by itself, which is no sign of impatience.
    if (is_usual || signal == SIGQUIT) ++stop_signals_heard_;
    if (stop_signals_heard_ > 1 && loop_->is_winding_down()) loop_->wind_down(0s);
    shutdown();
  }
  try {
    if (signal == SIGHUP) log_->open();
  } catch (const std::system_error& error) {
    log(error.what());
  }
  for (const SignalListener& listener : signal_listeners_) {
    const bool wants_it = listener.only ? listener.only == signal : ends_a_process(signal);
    if (wants_it) guarded([&] { listener.call(signal); });
  }
}

bool Daemon::asks_us_to_stop(int signal) const {
  if (signal == SIGINT || signal == SIGTERM) return true;
  if (signal == SIGHUP || signal == SIGUSR1 || signal == SIGUSR2) return false;
  for (const SignalListener& listener : signal_listeners_) {
    if (listener.only == signal) return false;
  }
  const bool has_a_signal_event = detail::TerminalSignals::listeners_with_a_use_for(signal) > 1;
  return ends_a_process(signal) && !has_a_signal_event;
}

std::shared_ptr<ProcessEvent> Daemon::start_task(Program task, ProcessEvent::Callback callback) {
  return children_.start_task(running_loop(), std::move(task), std::move(callback));
}

std::shared_ptr<SupervisorEvent> Daemon::start_workers(SupervisorOptions options,
                                                       SupervisorEvent::Callback callback) {
  const std::size_t wanted = callback ? 0 : options.workers.size();
  auto supervisor = children_.start_workers(running_loop(), std::move(options), std::move(callback),
                                            in_background_);  // There our stdout is /dev/null.
  // A worker did not launch, and an exception is on its way: the launcher should wait for that.
  if (supervisor->running() < wanted) start_up_is_doomed_ = true;
  return supervisor;
}

// ---- Ending.

void Daemon::shutdown() {
  ending_ = Ending::Stop;
  if (loop_) loop_->quit();
}

void Daemon::shut_down_in_order() {
  if (ending_ == Ending::NotYet) shutdown();  // User code has called the loop's quit().
  if (ending_ == Ending::Restart) guarded(detail::keep_given_descriptors);
  debug(1, "shutting down");
  for (const auto& listener : shutdown_listeners_) call_in_loop(listener);
  wind_down(task_grace_);
  const bool has_finished_all = loop_->unfinished().empty();

  // A tear-down may begin work too, such as a client's quit().
  for (const auto& plugin : plugins_) call_in_loop([&] { plugin->tear_down(*this); });
  signal_listeners_.clear();  // Some may be a plugin's.
  if (!loop_->pending().empty()) wind_down(has_finished_all ? task_grace_ : 0s);
}

void Daemon::wind_down(Duration task_grace) {
  const Duration longest_grace = children_.stop(task_grace);
  guarded([&] { loop_->wind_down(stop_signals_heard_ > 1 ? 0s : longest_grace); });
  // Not run(): shutdown() calls quit(), and we must go on to the end all the same.
  while (loop_->is_winding_down()) guarded([&] { loop_->step(); });
  guarded([&] { loop_->step(0s); });  // Cleans up what was cancelled, while the plugins are there.
  for (const std::string& name : loop_->unfinished()) report_error("cut off: " + name);
  if (children_.have_lost_work()) exit_code_ = EXIT_FAILURE;
}

void Daemon::leave_process() {
  if (ending_ == Ending::Restart) debug(1, "restarting");
  loop_.reset();
  log_->finish(std::max<Duration>(task_grace_, 1s), [this] {
    return signals_ &&
           stop_signals_heard_ + signals_->unheard(SIGINT) + signals_->unheard(SIGTERM) > 1;
  });
  if (log_->has_lost_entries()) exit_code_ = EXIT_FAILURE;
  if (ending_ == Ending::Restart) detail::rerun_at_exit({std::move(pid_file_), signals_, log_});
  pid_file_.reset();
  signals_.reset();
  launcher_ = {};
  process_with_a_daemon = 0;
}

// ---- Listeners and plugins.

Daemon& Daemon::on_init(std::function<void()> listener) {
  if (state_ > State::Starting) throw std::logic_error("start-up is over: call on_init() earlier");
  init_listeners_.push_back(detail::required(std::move(listener)));
  return *this;
}

Daemon& Daemon::on_signal(std::function<void(int)> listener) {
  signal_listeners_.push_back({std::nullopt, detail::required(std::move(listener))});
  return *this;
}

Daemon& Daemon::on_signal(int signal, std::function<void(int)> listener) {
  if (signals_) signals_->listen_for(signal);
  signal_listeners_.push_back({signal, detail::required(std::move(listener))});
  return *this;
}

Daemon& Daemon::on_shutdown(std::function<void()> listener) {
  shutdown_listeners_.push_back(detail::required(std::move(listener)));
  return *this;
}

Daemon& Daemon::add_plugin(std::shared_ptr<Plugin> plugin) {
  if (!plugin) throw std::invalid_argument("the plugin is null: use std::make_shared");
  if (state_ > State::Starting) throw std::logic_error("start-up is over: add plugins earlier");
  if (state_ == State::New) {
    plugins_to_set_up_.push_back(std::move(plugin));
  } else {
    plugin->set_up(*this);
    plugins_.push_front(std::move(plugin));
  }
  return *this;
}

// ---- Helpers.

void Daemon::debug(int level, std::string_view message) {
  if (debug_ && level <= debug_level_) log(message);
}

void Daemon::guarded(const std::function<void()>& action) {
  try {
    action();
  } catch (...) {
    // What is cut off is logged once, by wind_down(), whether or not it also throws.
    const std::string why = detail::current_exception_text();
    if (loop_ && !loop_->unfinished().empty() && why.starts_with("cut off: ")) return;
    report_error(why);
    shutdown();
  }
}

void Daemon::report_error(const std::string& why) {
  log_->write("error: " + why, true);
  launcher_.report_failure(why);
  exit_code_ = EXIT_FAILURE;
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
