// Sends back whatever each client sends. A client that never reads costs it no more than about a
// megabyte: the stream stops reading from it.
// Usage: echo_server [PORT], then talk.cpp, or nc, in another terminal. Ctrl-C ends it.

#include <iostream>

#include <eventloop/eventloop.hpp>

#include "port.hpp"

using namespace eventloop;

int main(int argc, char** argv) try {
  EventLoop loop;
  loop.add<SignalEvent>(SIGINT, [&] { loop.quit(); });
  const Address address{.port = port_from(argc, argv)};
  const auto listener = loop.add<ListenEvent>(address, [](Fd socket) {
    // With no callback, one client's broken connection would be thrown from run().
    const auto stream = add<StreamEvent>(std::move(socket), [](Result<void>) {});
    stream->on_bytes([stream](std::string_view bytes) { stream->write(bytes); });
  });
  loop.step(std::chrono::seconds{0});  // If the port is taken, this throws before we invite anyone.
  const int port = listener->address().port;
  std::cout << "listening on 127.0.0.1 " << port << "\ntry: make run EXAMPLE=talk ARGS=" << port
            << std::endl;
  loop.run();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
