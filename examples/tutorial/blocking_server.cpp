// Chapter 12: an echo server with no event loop. It sends back whatever a client sends.

#include "clients.hpp"

void echo(int client) {
  std::array<char, 4096> buffer{};
  while (true) {
    const ssize_t count = ::recv(client, buffer.data(), buffer.size(), 0);
    if (count <= 0) return;
    ::send(client, buffer.data(), std::size_t(count), MSG_NOSIGNAL);
  }
}

int main() {
  const int listener = listening_socket();
  start_clients(two_polite_clients, port_of(listener));
  while (true) {
    const int client = checked(::accept(listener, nullptr, nullptr), "accept");
    echo(client);
    ::close(client);
  }
}
