#include "eventloop/net/listen_event.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <unistd.h>

#include <cstdio>

#include "eventloop/core/event_loop.hpp"
#include "eventloop/support/callback.hpp"

namespace eventloop {
namespace {

using namespace std::chrono_literals;

constexpr int max_accepts_per_tick = 64;  // A flood of newcomers must not starve the rest.

std::uint16_t port_of(const Fd& socket) {
  sockaddr_in6 address{};  // An IPv4 address has its port in the same place.
  socklen_t size = sizeof address;
  ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin6_port);
}

}  // namespace

ListenEvent::ListenEvent(Address address, std::function<void(Fd)> on_connection, Callback callback)
    : address_(std::move(address)),
      on_connection_(detail::required(std::move(on_connection))),
      callback_(std::move(callback)) {
  if (address_.host == "localhost") address_.host = "127.0.0.1";
}

Next ListenEvent::start() {
  const std::optional<detail::Endpoint> endpoint = detail::Endpoint::of(address_);
  if (!endpoint) {
    throw std::invalid_argument("cannot listen on \"" + address_.host +
                                "\": give a numeric host, such as 127.0.0.1, ::1 or 0.0.0.0");
  }
  try {
    listen(*endpoint);
  } catch (const std::system_error& error) {
    result_ = error;
    return Next::done();
  }
  return Next::when_readable(socket_);
}

void ListenEvent::listen(const detail::Endpoint& endpoint) {
  const bool is_unix = !address_.unix_socket.empty();
  const std::string what = describe();
  if (is_unix) detail::SocketFile::remove_if_stale(address_.unix_socket, endpoint);
  socket_ = endpoint.open_socket();
  if (!socket_.is_open()) throw detail::errno_error(what);
  // Otherwise the last run's connections keep the port for a minute after they have closed.
  const int on = 1;
  ::setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (::bind(socket_.get(), endpoint.get(), endpoint.size()) != 0) throw detail::errno_error(what);
  if (is_unix) file_.emplace(address_.unix_socket);
  if (::listen(socket_.get(), SOMAXCONN) != 0) throw detail::errno_error(what);
  if (!is_unix) address_.port = port_of(socket_);
}

Next ListenEvent::tick() {
  if (!result_) return Next::done();
  for (int i = 0; i < max_accepts_per_tick && active(); ++i) {  // on_connection_ may cancel us.
    const int number = ::accept4(socket_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    Fd connection = detail::above_stdio(Fd{number, "its socket"});
    if (connection.is_open()) {
      on_connection_(std::move(connection));
    } else if (errno == EAGAIN || errno == EINTR || errno == ECONNABORTED) {
      break;
    } else {
      return pause(detail::errno_error("accept"));
    }
  }
  return Next::when_readable(socket_);
}

// With no descriptor to give a newcomer, our socket stays readable, and waiting on it would spin.
// The kernel keeps the newcomers in a queue meanwhile.
Next ListenEvent::pause(const std::system_error& error) {
  // A Writer would need a descriptor. So ask first: a stalled stderr must not hold the loop.
  pollfd errors{STDERR_FILENO, POLLOUT, 0};
  if (!has_warned_ && ::poll(&errors, 1, 0) > 0) {
    has_warned_ = true;
    std::fprintf(stderr, "%s: %s; new connections wait\n", describe().c_str(), error.what());
  }
  return Next::at(loop().now() + 100ms);
}

void ListenEvent::trigger() { detail::deliver(callback_, std::move(result_)); }

void ListenEvent::cleanup() noexcept {
  file_.reset();
  socket_.close();
  on_connection_ = nullptr;
  callback_ = nullptr;
}

}  // namespace eventloop
