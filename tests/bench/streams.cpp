// An echo server on loopback. clients.hpp has the other side.

#include <eventloop/eventloop.hpp>

#include "tests/bench/clients.hpp"

namespace {

using namespace bench;
using namespace eventloop;

Size serve(const Traffic& traffic) {
  Size bytes_read = 0;
  EventLoop loop;
  const auto listener = loop.add<ListenEvent>(Address{}, [&](Fd socket) {
    const auto stream = add<StreamEvent>(std::move(socket), [&](const Result<void>& end) {
      end.value();
      if (was_the_last(traffic)) loop.quit();
    });
    stream->on_bytes([&, stream](std::string_view bytes) {
      bytes_read += bytes.size();
      for (Size i = 0; i < traffic.copies; ++i) stream->write(bytes);
    });
  });
  start_clients(listener->address().port, traffic);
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

const std::array servers{register_streams<serve>("ours"), register_streams<bare_serve>("bare"),
                         Register{"ours", {{"idle_streams", echo<serve, 5000, 64>}}}};

}  // namespace
