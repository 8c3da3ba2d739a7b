#include "eventloop/events/signal_event.hpp"

#include "eventloop/support/callback.hpp"

namespace eventloop {

SignalEvent::SignalEvent(int signal, std::function<void()> callback)
    : listener_(std::make_shared<detail::SignalListener>()),
      name_("watch " + detail::signal_name(signal)),
      callback_([call = detail::required(std::move(callback))](int) { call(); }) {
  listener_->listen_for(signal);
  keep_loop_alive(false);
}

SignalEvent::SignalEvent(std::shared_ptr<detail::SignalListener> listener,
                         std::function<void(int)> callback)
    : listener_(std::move(listener)), callback_(std::move(callback)) {
  keep_loop_alive(false);
}

Next SignalEvent::start() { return Next::when_readable(listener_->doorbell()); }

Next SignalEvent::tick() {
  for (const int signal : listener_->take_arrivals()) {
    if (active()) callback_(signal);  // It may cancel us.
  }
  return Next::when_readable(listener_->doorbell());
}

void SignalEvent::cleanup() noexcept {
  listener_ = nullptr;
  callback_ = nullptr;
}

}  // namespace eventloop
