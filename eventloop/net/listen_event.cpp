#include "eventloop/net/listen_event.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "eventloop/core/event_loop.hpp"
#include "eventloop/support/callback.hpp"
#include "eventloop/system/stdio_buffers.hpp"

namespace eventloop {
using namespace std::chrono_literals;

Next ListenEvent::tick() {
  if (result_ && !socket_.is_open()) result_ = listen();  // The second try: see start().
  return result_ ? accept_some() : Next::done();
}

// The kernel completes each connection by itself, and keeps it in a queue (the "backlog") for us.
Next ListenEvent::accept_some() {
  constexpr int most_in_a_tick = 64;  // A flood of clients must not starve the other events.
  for (int i = 0; i < most_in_a_tick && active(); ++i) {  // on_connection_ may cancel us.
    const int number = ::accept4(socket_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    Fd connection = detail::above_stdio(Fd{number, "its socket"});
    if (connection.is_open()) {
      if (was_passed_in_) detail::tune_connection(connection);
      on_connection_(std::move(connection));
      if (accepts_left_ && --*accepts_left_ == 0) cancel();
    } else if (errno == EAGAIN) {
      if (accepts_left_) cancel();
      break;
    } else if (errno != EINTR && errno != ECONNABORTED) {
      return pause(detail::errno_error("accept"));
    }
  }
  return accepts_left_ ? Next::again() : Next::when_readable(socket_);
}

// socket, bind, listen.
Result<void> ListenEvent::listen() {
  const std::optional<detail::Endpoint> endpoint = detail::Endpoint::of(address_);
  if (!endpoint) {
    throw std::invalid_argument("cannot listen on \"" + address_.host +
                                "\": give a numeric host, such as 127.0.0.1, ::1 or 0.0.0.0");
  }
  const bool is_unix = !address_.unix_socket.empty();
  const std::string what = describe();
  if (is_unix) detail::SocketFile::remove_if_stale(address_.unix_socket, *endpoint);
  Fd socket = endpoint->open_socket();
  if (!socket.is_open()) return detail::errno_error(what);
  // Otherwise the last run's connections keep the port for a minute after they have closed.
  const int on = 1;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (::bind(socket.get(), endpoint->get(), endpoint->size()) != 0) {
    return detail::errno_error(what);
  }
  if (is_unix) file_.emplace(address_.unix_socket);
  if (::listen(socket.get(), SOMAXCONN) != 0) return detail::errno_error(what);
  if (!is_unix) address_.port = detail::address_of(socket).port;
  socket_ = std::move(socket);
  return {};
}

ListenEvent::ListenEvent(Address address, std::function<void(Fd)> on_connection, Callback callback)
    : address_(std::move(address)),
      on_connection_(detail::required(std::move(on_connection))),
      callback_(std::move(callback)) {
  if (address_.host == "localhost") address_.host = "127.0.0.1";
}

ListenEvent::ListenEvent(Fd listening, std::function<void(Fd)> on_connection, Callback callback)
    : ListenEvent(detail::address_of(listening), std::move(on_connection), std::move(callback)) {
  socket_ = std::move(listening);
  was_passed_in_ = true;
  int is_listening = 0;
  socklen_t size = sizeof is_listening;
  ::getsockopt(socket_.get(), SOL_SOCKET, SO_ACCEPTCONN, &is_listening, &size);
  if (is_listening == 0) {
    result_ = std::system_error(EINVAL, std::generic_category(),
                                "fd " + std::to_string(socket_.get()) + " is no listening socket");
    return;
  }
  ::fcntl(socket_.get(), F_SETFL, ::fcntl(socket_.get(), F_GETFL) | O_NONBLOCK);
  ::fcntl(socket_.get(), F_SETFD, FD_CLOEXEC);  // Or a Fork would keep the port open after us.
}

// A listener that has just been cancelled, as in a reload, has the address until its cleanup(). So
// a failure gets a second try. A deadline puts that behind all that is ready in the next pass.
Next ListenEvent::start() {
  if (!result_) return Next::done();
  if (was_passed_in_ || listen()) return Next::when_readable(socket_);
  return Next::at(loop().now());
}

// With no descriptor to give a client, our socket stays readable, and waiting on it would spin.
// The kernel keeps the clients in its queue meanwhile.
Next ListenEvent::pause(const std::system_error& error) {
  const std::string warning = describe() + ": " + error.what() + "; new connections wait";
  if (!has_warned_) has_warned_ = detail::print_error_if_there_is_room(warning);
  return Next::at(loop().now() + 100ms);
}

// Clients in the queue think that they are connected, and may have sent all that they had. So we
// take them first. The queue has a limit, and counting up to it keeps a flood from holding us for
// ever.
void ListenEvent::wind_down() {
  accepts_left_ = SOMAXCONN + 1;
  wake();
}

bool ListenEvent::cut_off() {
  pollfd queue{socket_.get(), POLLIN, 0};
  if (::poll(&queue, 1, 0) <= 0) {
    cancel();
    return false;
  }
  result_ = detail::cut_off_error(describe() + ", with clients in its queue");
  wake();
  return true;
}

void ListenEvent::trigger() { detail::deliver(callback_, std::move(result_)); }

void ListenEvent::cleanup() noexcept {
  file_.reset();
  socket_.close();
  on_connection_ = nullptr;
  callback_ = nullptr;
}

}  // namespace eventloop
