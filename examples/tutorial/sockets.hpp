// The dull part of chapter 12: making sockets, and starting the clients that try each server.
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdlib>

#include "checked.hpp"

// 127.0.0.1, which only this machine can reach. Port 0 asks the kernel for any that is free.
inline sockaddr_in local_address(std::uint16_t port) {
  return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
}

inline int listening_socket(int flags = 0) {
  const int socket = checked(::socket(AF_INET, SOCK_STREAM | flags, 0), "socket");
  const sockaddr_in address = local_address(0);
  checked(::bind(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address), "bind");
  checked(::listen(socket, SOMAXCONN), "listen");
  return socket;
}

inline std::uint16_t port_of(int socket) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  checked(::getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size), "getsockname");
  return ntohs(address.sin_port);
}

inline int connected_socket(std::uint16_t port) {
  const int socket = checked(::socket(AF_INET, SOCK_STREAM, 0), "socket");
  const sockaddr_in address = local_address(port);
  checked(::connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address),
          "connect");
  return socket;
}

// Runs `clients` in a child process. A server never ends by itself, so ours ends when they do.
inline void start_clients(void (*clients)(std::uint16_t), std::uint16_t port) {
  std::signal(SIGCHLD, [](int) {
    int status = 0;
    if (::waitpid(-1, &status, WNOHANG) > 0) std::_Exit(status == 0 ? 0 : 1);
  });
  if (checked(::fork(), "fork") > 0) return;
  ::closefrom(STDERR_FILENO + 1);  // Our copy would keep the server's socket open if it died.
  clients(port);
  std::_Exit(0);
}
