#include "eventloop/net/connect_event.hpp"

#include "eventloop/core/event_loop.hpp"
#include "eventloop/support/callback.hpp"

namespace eventloop {

using namespace std::chrono_literals;

Next ConnectEvent::tick() { return needs_lookup_ ? while_looking_up() : while_connecting(); }

// Each address is tried in turn, until one works.
Next ConnectEvent::while_connecting() {
  for (; !endpoints_.empty(); endpoints_.pop_front()) {
    int error = connect();
    if (error == 0 || error == EISCONN) break;
    if (error == EINPROGRESS || error == EALREADY || error == EAGAIN) {
      const TimePoint now = loop().now();
      // EAGAIN: a Unix socket's queue of clients is full, and nothing tells us when it has room.
      const Next progress = error == EAGAIN ? Next::at(now + 10ms) : Next::when_writable(socket_);
      if (now < deadline_) return progress | Next::at(deadline_);
      error = ETIMEDOUT;
    }
    note_failure(error);
    socket_.close();
  }
  return Next::done();
}

// Gives errno. The first call begins to connect, and on Linux each later one says how it is going.
int ConnectEvent::connect() {
  const detail::Endpoint& endpoint = endpoints_.front();
  if (!socket_.is_open()) {
    socket_ = endpoint.open_socket();
    if (!socket_.is_open()) return errno;
    deadline_ = detail::after(loop().now(), timeout_);
  }
  return ::connect(socket_.get(), endpoint.get(), endpoint.size()) == 0 ? 0 : errno;
}

// That this machine has no IPv6, say, must not hide that the address before refused us.
void ConnectEvent::note_failure(int error) {
  const bool was_unusable = error == EAFNOSUPPORT || error == EADDRNOTAVAIL || error == ENETUNREACH;
  if (!error_ || !was_unusable) error_.emplace(error, std::generic_category(), describe());
}

Next ConnectEvent::while_looking_up() {
  const TimePoint now = loop().now();
  if (!lookup_) lookup_ = detail::Lookup::of(address_.host, loop(), shared_from_this());
  if (!lookup_ || !lookup_->hosts()) {
    if (now < deadline_) return Next::at(lookup_ ? deadline_ : now + 10ms);
    error_.emplace(ETIMEDOUT, std::generic_category(), "look up " + address_.host + " (timed out)");
    return Next::done();
  }
  const detail::Lookup::Hosts& hosts = *lookup_->hosts();
  if (!hosts) {
    error_ = hosts.error();
    return Next::done();
  }
  for (const std::string& host : hosts.value()) add_endpoint(host);
  needs_lookup_ = false;
  return while_connecting();
}

void ConnectEvent::add_endpoint(const std::string& numeric_host) {
  const auto endpoint = detail::Endpoint::of({numeric_host, address_.port, address_.unix_socket});
  if (endpoint) endpoints_.push_back(*endpoint);
}

// ---- The rest of an event's life.

ConnectEvent::ConnectEvent(Address address, Delay timeout, Callback callback,
                           std::optional<Delay> lookup_timeout)
    : address_(std::move(address)),
      timeout_(timeout),
      lookup_timeout_(lookup_timeout.value_or(timeout)),
      callback_(detail::required(std::move(callback))) {}

Next ConnectEvent::start() {
  const bool is_localhost = address_.host == "localhost" && address_.unix_socket.empty();
  add_endpoint(is_localhost ? "127.0.0.1" : address_.host);
  if (is_localhost) add_endpoint("::1");
  needs_lookup_ = endpoints_.empty();
  deadline_ = detail::after(loop().now(), lookup_timeout_);
  return Next::again();
}

bool ConnectEvent::cut_off() {
  error_ = detail::cut_off_error(describe());
  needs_lookup_ = false;
  endpoints_.clear();
  socket_.close();
  wake();
  return true;
}

void ConnectEvent::trigger() {
  if (socket_.is_open()) return callback_(std::move(socket_));
  callback_(error_.value_or(std::system_error(unknown_host(), describe())));
}

void ConnectEvent::cleanup() noexcept {
  lookup_ = nullptr;
  socket_.close();
  callback_ = nullptr;
}

std::error_code ConnectEvent::unknown_host() { return detail::Lookup::unknown_host(); }

}  // namespace eventloop
