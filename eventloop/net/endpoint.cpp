#include "eventloop/net/endpoint.hpp"

#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/un.h>

#include <array>
#include <cstring>
#include <stdexcept>

namespace eventloop::detail {

void tune_connection(const Fd& socket) {
  const auto set = [&](int level, int option, int value) {
    ::setsockopt(socket.get(), level, option, &value, sizeof value);
  };
  // Otherwise a small write can wait 40 ms for the last one to be acknowledged.
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  // A peer that has lost its power sends no FIN, and a reader would wait for ever. So after a
  // minute of silence the kernel asks whether it is there, six times, and then fails the
  // connection.
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 60);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 10);
  set(IPPROTO_TCP, TCP_KEEPCNT, 6);
}

Address address_of(const Fd& socket) {
  sockaddr_storage storage{};
  auto* const address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  ::getsockname(socket.get(), address, &size);
  if (storage.ss_family == AF_UNIX) {
    return {.unix_socket = reinterpret_cast<const sockaddr_un*>(address)->sun_path};
  }
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  ::getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
  return {host.data(), static_cast<std::uint16_t>(std::atoi(port.data()))};
}

Endpoint::Endpoint(const void* address, socklen_t size) : size_(size) {
  std::memcpy(&storage_, address, size);
}

std::optional<Endpoint> Endpoint::of(const Address& address) {
  const std::string& path = address.unix_socket.native();
  if ((address.host + path).find('\0') != std::string::npos) {  // C would stop reading there.
    throw std::invalid_argument("an address cannot have a NUL byte in it");
  }
  if (!path.empty()) {
    sockaddr_un local{.sun_family = AF_UNIX, .sun_path = {}};
    if (path.size() >= sizeof local.sun_path) {
      throw std::invalid_argument("the path of a Unix socket is limited to 107 bytes: " + path);
    }
    path.copy(local.sun_path, path.size());
    return Endpoint{&local, sizeof local};
  }
  if (address.host == "*") {  // getaddrinfo() would take it for "this machine only".
    throw std::invalid_argument(
        "\"*\" is no host: to listen on every address, write 0.0.0.0 or ::");
  }
  // With AI_NUMERICHOST, getaddrinfo() only converts text, and asks nobody.
  addrinfo hints{};
  hints.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
  addrinfo* found = nullptr;
  const std::string port = std::to_string(address.port);
  if (::getaddrinfo(address.host.c_str(), port.c_str(), &hints, &found) != 0) return std::nullopt;
  const Endpoint endpoint{found->ai_addr, found->ai_addrlen};
  ::freeaddrinfo(found);
  return endpoint;
}

Fd Endpoint::open_socket(int type) const {
  const int number = ::socket(storage_.ss_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  Fd socket = above_stdio(Fd{number, "its socket"});
  if (socket.is_open() && storage_.ss_family != AF_UNIX) tune_connection(socket);
  return socket;
}

}  // namespace eventloop::detail
