#include "eventloop/net/connect_event.hpp"

#include <netdb.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <sstream>

#include "eventloop/core/event_loop.hpp"
#include "eventloop/support/callback.hpp"

namespace eventloop {
namespace {

using namespace std::chrono_literals;

class LookupCategory : public std::error_category {
  const char* name() const noexcept override { return "lookup"; }
  std::string message(int /*code*/) const override { return "the host cannot be found"; }
};

// Runs in a Fork: getaddrinfo() can wait for seconds, and has no form that does not.
void print_addresses_of(const std::string& host) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  const int error = ::getaddrinfo(host.c_str(), nullptr, &hints, &found);
  if (error != 0) throw std::runtime_error(::gai_strerror(error));
  for (const addrinfo* each = found; each != nullptr; each = each->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    ::getnameinfo(each->ai_addr, each->ai_addrlen, text.data(), text.size(), nullptr, 0,
                  NI_NUMERICHOST);
    ::dprintf(STDOUT_FILENO, "%s\n", text.data());  // The program may have redirected std::cout.
  }
  ::freeaddrinfo(found);
}

}  // namespace

std::error_code ConnectEvent::unknown_host() {
  static const LookupCategory category;
  return {1, category};
}

ConnectEvent::ConnectEvent(Address address, Delay timeout, Callback callback,
                           std::optional<Delay> lookup_timeout)
    : address_(std::move(address)),
      timeout_(timeout),
      lookup_timeout_(lookup_timeout.value_or(timeout)),
      callback_(detail::required(std::move(callback))) {}

Next ConnectEvent::start() {
  if (const std::optional<detail::Endpoint> endpoint = detail::Endpoint::of(address_)) {
    endpoints_.push_back(*endpoint);
  } else {
    look_up_name();
  }
  return Next::again();
}

Next ConnectEvent::tick() {
  if (lookup_) {
    if (loop().now() < deadline_) return Next::at(deadline_);
    note_unknown_host("timed out");
    return Next::done();
  }
  for (; !endpoints_.empty(); endpoints_.pop_front()) {
    int error = connect();
    if (error == 0 || error == EISCONN) break;
    if (error == EINPROGRESS || error == EALREADY || error == EAGAIN) {
      const TimePoint now = loop().now();
      // EAGAIN: a Unix socket's queue of newcomers is full, and nothing tells us when it has room.
      const Next progress = error == EAGAIN ? Next::at(now + 10ms) : Next::when_writable(socket_);
      if (now < deadline_) return progress | Next::at(deadline_);
      error = ETIMEDOUT;
    }
    error_.emplace(error, std::generic_category(), describe());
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

void ConnectEvent::look_up_name() {
  deadline_ = detail::after(loop().now(), lookup_timeout_);
  lookup_ = loop().add<ProcessEvent>(
      Fork{[this] { print_addresses_of(address_.host); }},
      [this](const Result<ProcessOutput>& lookup) { note_endpoints(lookup); });
  lookup_->keep_loop_alive(false);
}

void ConnectEvent::note_endpoints(const Result<ProcessOutput>& lookup) {
  lookup_ = nullptr;
  wake();
  if (!lookup) {
    error_ = detail::in_context("look up " + address_.host, lookup.error());
    return;
  }
  note_unknown_host(lookup.value().status.exception_text);
  std::istringstream lines{lookup.value().out};
  for (std::string host; lines >> host;) {
    const std::optional<detail::Endpoint> endpoint = detail::Endpoint::of({host, address_.port});
    if (endpoint) endpoints_.push_back(*endpoint);
  }
}

void ConnectEvent::note_unknown_host(const std::string& why) {
  error_.emplace(unknown_host(), "look up " + address_.host + " (" + why + ')');
}

void ConnectEvent::trigger() {
  callback_(socket_.is_open() ? Result<Fd>{std::move(socket_)} : *error_);
}

void ConnectEvent::cleanup() noexcept {
  if (lookup_) lookup_->cancel();
  socket_.close();
  callback_ = nullptr;
}

}  // namespace eventloop
