// Sends back whatever each client sends. A client that never reads costs it no more than about a
// megabyte: the stream stops reading from it.
// Usage: echo_server [PORT], then talk.cpp, or nc, in another terminal. Ctrl-C ends it.

#include <iostream>

#include <eventloop/eventloop.hpp>

#include "port.hpp"
#include "run_server.hpp"

using namespace eventloop;

void echo(Fd socket) {
  // With no callback, one client's broken connection would be thrown from run().
  const auto stream = add<StreamEvent>(std::move(socket), [](Result<void>) {});
  stream->on_bytes([stream](std::string_view bytes) { stream->write(bytes); });
  // We owe nothing but what is already written, and close() sends that.
  stream->on_wind_down([stream] { stream->close(); });
}

int main(int argc, char** argv) try {
  EventLoop loop;
  const auto listener = loop.add<ListenEvent>(Address{.port = port_from(argc, argv)}, echo);
  return run_server(loop, *listener, "try: make run EXAMPLE=talk ARGS=");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
