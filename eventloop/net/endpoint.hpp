// An Address in the form that the kernel takes.
//
//   if (const std::optional<Endpoint> endpoint = Endpoint::of(Address{.port = 7000})) {
//     const Fd socket = endpoint->open_socket();
//     ::connect(socket.get(), endpoint->get(), endpoint->size());
//   }
#pragma once

#include <sys/socket.h>

#include <optional>

#include "eventloop/core/fd.hpp"
#include "eventloop/net/address.hpp"

namespace eventloop::detail {

// For a TCP socket; to any other it does nothing. A listener hands the settings on to its
// connections.
void tune_connection(const Fd& socket);

// Where a socket is bound.
Address address_of(const Fd& socket);

class Endpoint {
 public:
  // Empty when the host is a name, and so has to be looked up. Throws std::invalid_argument for
  // what can be no address at all.
  static std::optional<Endpoint> of(const Address& address);

  // Of the right family, non-blocking and close-on-exec. If that fails, it is closed: see errno.
  Fd open_socket(int type = SOCK_STREAM) const;

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage_); }
  socklen_t size() const { return size_; }

 private:
  Endpoint(const void* address, socklen_t size);

  sockaddr_storage storage_{};
  socklen_t size_;
};

}  // namespace eventloop::detail
