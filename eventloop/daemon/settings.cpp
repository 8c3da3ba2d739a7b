// What a Daemon is told before it runs. What it then does is in daemon.cpp.

#include "eventloop/daemon/daemon.hpp"
#include "eventloop/events/callback.hpp"

namespace eventloop {

Daemon& Daemon::only_before_run() {
  if (state_ == State::New) return *this;
  throw std::logic_error("the daemon has been started: change its settings before run()");
}

Daemon& Daemon::set_loop_interval(detail::Delay interval) {
  only_before_run().interval_ = interval;
  return *this;
}

Daemon& Daemon::set_daemonize(bool in_background) {
  only_before_run().in_background_ = in_background;
  return *this;
}

Daemon& Daemon::set_pid_file(const std::filesystem::path& path) {
  only_before_run().pid_path_ = path.empty() ? path : std::filesystem::absolute(path);
  return *this;
}

Daemon& Daemon::set_log_file(const std::filesystem::path& path) {
  only_before_run().log_.set_path(path);
  return *this;
}

Daemon& Daemon::set_verbose(bool copy_log_to_stderr) {
  only_before_run().log_.set_verbose(copy_log_to_stderr);
  return *this;
}

Daemon& Daemon::set_debug(bool on) {
  only_before_run().debug_ = on;
  return *this;
}

Daemon& Daemon::set_debug_level(int highest_level_logged) {
  only_before_run().debug_level_ = highest_level_logged;
  return *this;
}

Daemon& Daemon::set_auto_restart_interval(detail::Delay interval) {
  only_before_run().auto_restart_interval_ = interval;
  return *this;
}

Daemon& Daemon::set_task_grace(detail::Delay grace) {
  only_before_run().task_grace_ = grace;
  return *this;
}

Daemon& Daemon::on_init(std::function<void()> listener) {
  if (state_ > State::Starting) throw std::logic_error("start-up is over: call on_init() earlier");
  init_listeners_.push_back(detail::required(std::move(listener)));
  return *this;
}

Daemon& Daemon::on_signal(std::function<void(int)> listener) {
  signal_listeners_.push_back(
      {{SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2}, detail::required(std::move(listener))});
  return *this;
}

Daemon& Daemon::on_signal(int signal, std::function<void(int)> listener) {
  if (loop_) watch(signal);
  signal_listeners_.push_back({{signal}, detail::required(std::move(listener))});
  return *this;
}

Daemon& Daemon::on_shutdown(std::function<void()> listener) {
  shutdown_listeners_.push_back(detail::required(std::move(listener)));
  return *this;
}

Daemon& Daemon::add_plugin(std::shared_ptr<Plugin> plugin) {
  if (!plugin) throw std::invalid_argument("the plugin is null: use std::make_shared");
  if (state_ == State::New) {
    plugins_to_set_up_.push_back(std::move(plugin));
    return *this;
  }
  if (state_ != State::Starting) {
    throw std::logic_error("start-up is over: add plugins in initialize()");
  }
  plugin->set_up(*this);
  plugins_.push_back(std::move(plugin));
  return *this;
}

}  // namespace eventloop
