// Adding a Daemon's listeners and plugins. They are called from daemon.cpp.

#include "eventloop/daemon/daemon.hpp"
#include "eventloop/support/callback.hpp"

namespace eventloop {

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
  if (state_ > State::Starting) throw std::logic_error("start-up is over: add plugins earlier");
  if (state_ == State::New) {
    plugins_to_set_up_.push_back(std::move(plugin));
  } else {
    plugin->set_up(*this);
    plugins_.push_front(std::move(plugin));
  }
  return *this;
}

}  // namespace eventloop
