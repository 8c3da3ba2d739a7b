#include "eventloop/net/detail/endpoint.hpp"

#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/un.h>

#include <cstring>
#include <stdexcept>

namespace eventloop::detail {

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
  if (socket.is_open() && storage_.ss_family != AF_UNIX) {
    // Otherwise a small write can wait 40 ms for the last one to be acknowledged. A listener hands
    // this setting on to its connections.
    const int on = 1;
    ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  }
  return socket;
}

}  // namespace eventloop::detail
