#include "eventloop/net/address.hpp"

namespace eventloop {

std::string to_string(const Address& address) {
  if (!address.unix_socket.empty()) return address.unix_socket;
  const bool is_ipv6 = address.host.find(':') != std::string::npos;
  return (is_ipv6 ? '[' + address.host + ']' : address.host) + ':' + std::to_string(address.port);
}

}  // namespace eventloop
