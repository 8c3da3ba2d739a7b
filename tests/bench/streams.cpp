// Echo servers on loopback, with callbacks and with coroutines. clients.hpp has the other side.

#include <eventloop/coroutines/coroutines.hpp>

#include "tests/bench/clients.hpp"

namespace {

using namespace bench;
using namespace eventloop;

enum class By { Bytes, Lines };

template <By unit = By::Bytes>
Size serve(const Traffic& traffic) {
  Size bytes_read = 0;
  EventLoop loop;
  const auto listener = loop.add<ListenEvent>(Address{}, [&](Fd socket) {
    const auto stream = add<StreamEvent>(std::move(socket), [&](const Result<void>& end) {
      end.value();
      if (was_the_last(traffic)) loop.quit();
    });
    if (unit == By::Lines) {
      stream->on_line([&, stream](std::string_view line) {
        bytes_read += line.size() + 1;
        stream->write(std::string{line} + '\n');
      });
    } else {
      stream->on_bytes([&, stream](std::string_view bytes) {
        bytes_read += bytes.size();
        for (Size i = 0; i < traffic.copies; ++i) stream->write(bytes);
      });
    }
  });
  start_clients(listener->address().port, traffic);
  loop.run();
  return bytes_read;
}

Task<> echo_bytes(Connection& client, Size& bytes_read) {
  while (true) {
    std::string bytes = co_await client.read_some();
    if (bytes.empty()) break;
    bytes_read += bytes.size();
    co_await client.write(std::move(bytes));
  }
}

Task<> echo_lines(Connection& client, Size& bytes_read) {
  while (const auto line = co_await client.read_line()) {
    bytes_read += line->size() + 1;
    co_await client.write(*line + '\n');
  }
}

template <auto answer>
Size co_serve(const Traffic& traffic) {
  Size bytes_read = 0;
  EventLoop loop;
  const auto server = loop.add<ServerEvent>(Address{}, [&](Connection& client) -> Task<> {
    co_await answer(client, bytes_read);
    if (was_the_last(traffic)) loop.quit();
  });
  start_clients(server->address().port, traffic);
  loop.run();
  return bytes_read;
}

// The least that can be done. Its sockets block, which only these well-behaved clients allow.
Size bare_serve(const Traffic& traffic) {
  const Listening listener;
  const int epoll = ::epoll_create1(0);
  const auto watch = [epoll](int socket) {
    epoll_event interest{EPOLLIN, {.fd = socket}};
    ::epoll_ctl(epoll, EPOLL_CTL_ADD, socket, &interest);
  };
  watch(listener.socket);
  start_clients(listener.port, traffic);

  Size bytes_read = 0;
  std::vector<char> buffer(65536 * traffic.copies);
  for (std::array<epoll_event, 1024> ready{};;) {
    const int count = ::epoll_wait(epoll, ready.data(), ready.size(), -1);
    for (Size i = 0; std::cmp_less(i, count); ++i) {
      const int socket = ready[i].data.fd;
      if (socket == listener.socket) {
        for (int added = 0; (added = ::accept(socket, nullptr, nullptr)) >= 0;) watch(added);
      } else if (const ssize_t got = ::recv(socket, buffer.data(), 65536, 0); got > 0) {
        const auto size = static_cast<Size>(got);
        bytes_read += size;
        for (Size copy = 1; copy < traffic.copies; ++copy) {
          std::copy_n(buffer.data(), size, &buffer[copy * size]);
        }
        require(::send(socket, buffer.data(), size * traffic.copies, MSG_NOSIGNAL) > 0);
      } else {
        ::close(socket);
        if (was_the_last(traffic)) return bytes_read;
      }
    }
  }
}

template <EchoServer serve_bytes, EchoServer serve_lines>
Register register_coroutine_rows(const std::string& contender) {
  return {contender,
          {{"co_echo_1", echo<serve_bytes, 1, 64>},
           {"co_echo_100", echo<serve_bytes, 100, 64>},
           {"co_echo_1mb_1", echo<serve_bytes, 1, 1'000'000>},
           {"co_echo_1mb_100", echo<serve_bytes, 100, 1'000'000>},
           {"co_idle", echo<serve_bytes, 5000, 64>},
           {"co_lines", pipelined<serve_lines>}}};
}

const std::array servers{
    register_streams<serve<>>("ours"), register_streams<bare_serve>("bare"),
    Register{"ours", {{"idle_streams", echo<serve<>, 5000, 64>}}},
    register_coroutine_rows<co_serve<echo_bytes>, co_serve<echo_lines>>("ours"),
    register_coroutine_rows<serve<By::Bytes>, serve<By::Lines>>("callbacks")};

}  // namespace
