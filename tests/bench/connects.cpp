// Connecting to `localhost`, beside connecting to its number.

#include <eventloop/eventloop.hpp>

#include "tests/bench/clients.hpp"

namespace {

using namespace bench;
using namespace eventloop;

// All at once. The kernel completes them, and they are accepted and counted off the clock.
Size connect_all(const std::string& host, Size size) {
  const Listening listener;
  const Address address{.host = host, .port = listener.port};
  std::vector<Fd> sockets;
  EventLoop loop;
  start_stopwatch();
  for (Size i = 0; i < size; ++i) {
    loop.add<ConnectEvent>(
        address, 10s, [&](Result<Fd> socket) { sockets.push_back(std::move(socket.value())); });
  }
  loop.run();
  stop_stopwatch();
  Size accepted = 0;
  while (Fd{::accept(listener.socket, nullptr, nullptr)}.is_open()) ++accepted;
  check(sockets.size() == size && accepted == size, "not every connection was made");
  return accepted;
}

Size by_name(Size size) { return connect_all("localhost", size); }
Size by_number(Size size) { return connect_all("127.0.0.1", size); }

const Register ours{"ours", {{"localhost", by_name}}};
const Register numeric{"numeric", {{"localhost", by_number}}};

}  // namespace
