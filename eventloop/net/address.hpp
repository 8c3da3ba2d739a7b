// Where to listen or connect: a host and a port, or the path of a Unix socket.
//
//   Address{.port = 7000}                    // Reached only from this machine.
//   Address{.host = "::1", .port = 7000}
//   Address{.unix_socket = "/run/app.sock"}
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace eventloop {

struct Address {
  std::string host = "127.0.0.1";
  std::uint16_t port = 0;               // To a listener, 0 means any that is free.
  std::filesystem::path unix_socket{};  // In place of host and port.
};

// "127.0.0.1:7000", "[::1]:7000" or the path.
std::string to_string(const Address& address);

}  // namespace eventloop
