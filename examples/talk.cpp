// Sends what you type to a server on this machine, and prints what comes back. Ctrl-D ends it.
// Usage: talk PORT

#include <unistd.h>

#include <iostream>

#include <eventloop/eventloop.hpp>

#include "port.hpp"

using namespace eventloop;
using namespace std::chrono_literals;

void talk(Result<Fd> socket) {
  const auto server = add<StreamEvent>(std::move(socket.value()));
  server->on_bytes([](std::string_view bytes) { std::cout << bytes << std::flush; });

  const auto keyboard = add<StreamEvent>(Fd{::dup(STDIN_FILENO)});
  keyboard->on_bytes([server, keyboard](std::string_view bytes) {
    server->write(bytes);
    keyboard->pause_input(true);  // Until that is sent: the keyboard may be a huge file.
  });
  server->on_drain([keyboard] { keyboard->pause_input(false); });
  keyboard->on_input_end([server] { server->close_output(); });
  server->on_input_end([server, keyboard] {  // It has hung up, so there is nobody to type to.
    keyboard->cancel();
    server->close();
  });
}

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: talk PORT");
  EventLoop loop;
  loop.add<ConnectEvent>(Address{.port = port_from(argc, argv)}, 5s, talk);
  loop.run();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
