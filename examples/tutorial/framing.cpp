// Chapter 15: a server whose messages are a line with a length, and then that many bytes.

#include <charconv>

#include <eventloop/coroutines/coroutines.hpp>

#include "clients.hpp"

using namespace eventloop;

std::size_t to_length(const std::string& line) {
  std::size_t length = 0;
  const char* const end = line.data() + line.size();
  const auto [stopped_at, error] = std::from_chars(line.data(), end, length);
  if (error == std::errc{} && stopped_at == end && length <= 1000) return length;
  throw std::runtime_error("a length must be a number from 0 to 1000");
}

Task<> serve(Connection& client) {
  while (const std::optional<std::string> line = co_await client.read_line()) {
    const std::size_t length = to_length(*line);  // Throws unless it is from 0 to 1000.
    const std::string message = co_await client.read_exactly(length);
    co_await client.write("got " + std::to_string(message.size()) + " bytes\n");
  }
}

void a_greedy_client_and_a_slow_one(std::uint16_t port) {
  const Client ada{"Ada", port};
  const Client bob{"Bob", port};
  ada.send("9\ntwo\n");
  bob.send("4000000000\n");
  bob.wait_to_be_cut_off();
  ada.send("lines");
  ada.hear_a_line();
}

int main() {
  EventLoop loop;
  const auto server = loop.add<ServerEvent>(Address{}, serve);
  start_clients(a_greedy_client_and_a_slow_one, server->address().port);
  loop.run();
}
