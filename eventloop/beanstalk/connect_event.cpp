#include "eventloop/beanstalk/connect_event.hpp"

#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <sstream>

#include "eventloop/beanstalk/error.hpp"
#include "eventloop/core/event_loop.hpp"

namespace eventloop::beanstalk {
namespace {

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
    detail::write_all(STDOUT_FILENO, std::string{text.data()} + '\n');
  }
  ::freeaddrinfo(found);
}

}  // namespace

std::string server_name(const Options& options) {
  if (!options.unix_socket.empty()) return options.unix_socket;
  const bool is_ipv6 = options.host.find(':') != std::string::npos;
  return (is_ipv6 ? '[' + options.host + ']' : options.host) + ':' + std::to_string(options.port);
}

ConnectEvent::ConnectEvent(Options options, std::function<void(Result<Fd>)> callback)
    : options_(std::move(options)), callback_(std::move(callback)) {}

Next ConnectEvent::start() {
  if (!options_.unix_socket.empty()) {
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    options_.unix_socket.copy(address.sun_path, sizeof address.sun_path - 1);
    std::memcpy(&addresses_.emplace_back(Address{.size = sizeof address}).storage, &address,
                sizeof address);
  } else if (!add_numeric_address(options_.host)) {
    look_up_name();
  }
  return Next::again();
}

Next ConnectEvent::tick() {
  if (lookup_) {
    if (loop().now() < deadline_) return Next::at(deadline_);
    error_.emplace(Error::UnknownHost, "look up " + options_.host + " (timed out)");
    return Next::done();
  }
  for (; !addresses_.empty(); addresses_.pop_front()) {
    int error = connect();
    if (error == 0 || error == EISCONN) break;
    if (error == EINPROGRESS || error == EALREADY) {
      if (loop().now() < deadline_) return Next::when_writable(socket_) | Next::at(deadline_);
      error = ETIMEDOUT;
    }
    error_.emplace(error, std::generic_category(), describe());
    socket_.close();
  }
  return Next::done();
}

// Gives errno. The first call begins to connect, and on Linux each later one says how it is going.
int ConnectEvent::connect() {
  const Address& address = addresses_.front();
  if (!socket_.is_open()) {
    constexpr int type = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;
    socket_ = detail::above_stdio(Fd{::socket(address.storage.ss_family, type, 0)});
    if (!socket_.is_open()) return errno;
    // Otherwise a small write can wait 40 ms for the last one to be acknowledged.
    const int on = 1;
    ::setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    deadline_ = detail::after(loop().now(), options_.connect_timeout);
  }
  const auto* const target = reinterpret_cast<const sockaddr*>(&address.storage);
  return ::connect(socket_.get(), target, address.size) == 0 ? 0 : errno;
}

// With AI_NUMERICHOST, getaddrinfo() only converts text, and asks nobody.
bool ConnectEvent::add_numeric_address(const std::string& host) {
  addrinfo hints{};
  hints.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
  addrinfo* found = nullptr;
  if (::getaddrinfo(host.c_str(), std::to_string(options_.port).c_str(), &hints, &found) != 0) {
    return false;
  }
  Address& address = addresses_.emplace_back(Address{.size = found->ai_addrlen});
  std::memcpy(&address.storage, found->ai_addr, address.size);
  ::freeaddrinfo(found);
  return true;
}

void ConnectEvent::look_up_name() {
  deadline_ = detail::after(loop().now(), options_.reply_timeout);
  lookup_ = loop().add<ProcessEvent>(
      Fork{[this] { print_addresses_of(options_.host); }},
      [this](const Result<ProcessOutput>& lookup) { note_addresses(lookup); });
  lookup_->keep_loop_alive(false);
}

void ConnectEvent::note_addresses(const Result<ProcessOutput>& lookup) {
  lookup_ = nullptr;
  wake();
  const std::string why = lookup ? lookup.value().status.exception_text : lookup.error().what();
  error_.emplace(Error::UnknownHost, "look up " + options_.host + " (" + why + ')');
  std::istringstream lines{lookup ? lookup.value().out : ""};
  for (std::string host; lines >> host;) add_numeric_address(host);
}

void ConnectEvent::trigger() {
  callback_(socket_.is_open() ? Result<Fd>{std::move(socket_)} : *error_);
}

void ConnectEvent::cleanup() noexcept {
  if (lookup_) lookup_->cancel();
  socket_.close();
  callback_ = nullptr;
}

}  // namespace eventloop::beanstalk
