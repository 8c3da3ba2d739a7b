// Pipelined lines on Asio's coroutines, for `make bench-peers`. It is the server that Asio's
// documentation leads one to write, and not the fastest that Asio allows.

// Asio 1.22 does not see that clang 14 has the standard's coroutines.
#define ASIO_HAS_CO_AWAIT 1

#include <asio/co_spawn.hpp>
#include <asio/detached.hpp>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/read_until.hpp>
#include <asio/use_awaitable.hpp>
#include <asio/write.hpp>

#include "tests/bench/clients.hpp"

namespace {

using namespace bench;
using asio::use_awaitable;
using asio::ip::tcp;

asio::io_context context{1};  // One thread.
Size bytes_read = 0;

asio::awaitable<void> echo_lines(tcp::socket client, const Traffic& traffic) {
  try {
    for (std::string input;;) {
      const Size size =
          co_await asio::async_read_until(client, asio::dynamic_buffer(input), '\n', use_awaitable);
      bytes_read += size;
      co_await asio::async_write(client, asio::buffer(input, size), use_awaitable);
      input.erase(0, size);
    }
  } catch (const asio::system_error& error) {
    check(error.code() == asio::error::eof, error.what());
  }
  if (was_the_last(traffic)) context.stop();
}

asio::awaitable<void> admit(tcp::acceptor& listener, const Traffic& traffic) {
  while (true) {
    tcp::socket client = co_await listener.async_accept(use_awaitable);
    asio::co_spawn(context, echo_lines(std::move(client), traffic), asio::detached);
  }
}

Size serve(const Traffic& traffic) {
  tcp::acceptor listener{context, {asio::ip::address_v4::loopback(), 0}};
  asio::co_spawn(context, admit(listener, traffic), asio::detached);
  start_clients(listener.local_endpoint().port(), traffic);
  context.run();
  return bytes_read;
}

const Register lines{"asio", {{"co_lines", pipelined<serve>}}};

}  // namespace

int main(int argc, char** argv) { return argc == 5 ? run_one(argv + 2) : 2; }
