#include "eventloop/beanstalk/session.hpp"

#include <algorithm>

#include "eventloop/core/event_loop.hpp"
#include "eventloop/net/connect_event.hpp"

namespace eventloop::beanstalk {
namespace {

using namespace std::chrono_literals;

// Carrying on with the wrong queues would be worse than having no connection.
void hang_up_if_refused(const Result<wire::Reply>& reply) {
  if (reply || reply.error().code() != Error::OutOfMemory) return;
  throw std::system_error(Error::ConnectionLost, reply.error().what());
}

}  // namespace

Session::Session(Event& client, const Options& options) : client_(client), options_(options) {
  if (options.port < 1 || options.port > 65535) {
    throw std::invalid_argument("port must be from 1 to 65535");
  }
  detail::Endpoint::of(address());  // So that a bad one throws now.
  if (std::min(options.connect_timeout, options.reply_timeout) <= 0s) {
    throw std::invalid_argument("a timeout must be more than 0: for none, use forever");
  }
}

Result<void> Session::receive(TimePoint now) {
  try {
    if (connection_) connection_->read(now);
    return {};
  } catch (const std::system_error& cause) {
    const std::system_error error = detail::in_context(client_.describe(), cause);
    // Calls that came after ones that have failed must not go ahead without them.
    const bool broke_a_sequence = !connection_->is_idle();
    if (connection_->has_answered()) last_pause_ = 0s;
    put_off_next_attempt(now);
    connection_->fail(error);
    connection_.reset();
    held.connection_lost();
    if (broke_a_sequence) fail_unsent({Error::NotSent, client_.describe()});
    return error;
  }
}

Next Session::send(TimePoint now) {
  if (!connection_) return connect(now);
  for (; !unsent_.empty() && connection_->takes_more(); unsent_.pop_front()) {
    Request& request = unsent_.front();
    chosen_.note(request.command);
    if (request.job && held.is_stale(*request.job)) {
      request.on_reply(std::system_error(Error::StaleJob, "job " + std::to_string(*request.job)));
    } else {
      connection_->send(std::move(request));
    }
  }
  connection_->write(now);
  if (!unsent_.empty() && connection_->takes_more()) client_.wake();
  return connection_->waits(now);
}

Next Session::connect(TimePoint now) {
  if (unsent_.empty() || connecting_) return Next::when_woken();
  if (now < next_attempt_) return Next::at(next_attempt_);
  const auto then = [this](Result<Fd> socket) { note_connected(std::move(socket)); };
  connecting_ =
      add<ConnectEvent>(address(), options_.connect_timeout, then, options_.reply_timeout);
  connecting_->keep_loop_alive(false);
  return Next::when_woken();
}

void Session::note_connected(Result<Fd> socket) {
  connecting_ = nullptr;
  client_.wake();
  if (!socket) {
    put_off_next_attempt(EventLoop::current().now());
    if (socket.error().code() != ConnectEvent::unknown_host()) return fail_unsent(socket.error());
    const std::string_view text = socket.error().what();  // Its last part comes from the code.
    return fail_unsent({Error::UnknownHost, std::string{text.substr(0, text.rfind(": "))}});
  }
  connection_.emplace(std::move(socket.value()), options_.reply_timeout);
  for (const wire::Command& command : chosen_.commands_to_restore()) {
    connection_->send({command, hang_up_if_refused});
  }
}

// Or a caller that asks again after each error would spin for as long as the server is down.
void Session::put_off_next_attempt(TimePoint now) {
  last_pause_ = std::clamp<Duration>(2 * last_pause_, 100ms, 2s);
  next_attempt_ = now + last_pause_;
}

// A select_queue() counts even so. If it were forgotten, later jobs would go to the wrong queue.
void Session::fail_unsent(const std::system_error& error) {
  for (const Request& request : std::exchange(unsent_, {})) {
    chosen_.note(request.command);
    request.on_reply(error);
  }
}

void Session::fail_all(const std::system_error& error) {
  if (connection_) connection_->fail(error);
  fail_unsent(error);
  close();
}

void Session::close() {
  if (connecting_) connecting_->cancel();
  connection_.reset();
  unsent_.clear();
}

Address Session::address() const {
  return {options_.host, static_cast<std::uint16_t>(options_.port), options_.unix_socket};
}

}  // namespace eventloop::beanstalk
