// The other side of the stream workloads. The clients are the same plain system calls for every
// contender, in a process of their own, so the CPU time that is measured is the server's alone.
#pragma once

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>

#include <csignal>
#include <utility>

#include "tests/bench/workload.hpp"

namespace bench {

// Each client sends a message, waits for the whole answer, and sends the next.
struct Traffic {
  Size at_once;
  Size messages_each;
  Size message_size = 64;
  Size copies = 1;  // The server answers each piece with this many writes of it.
  Size waves = 1;   // How often all the clients leave, and as many new ones come.

  Size connections() const { return at_once * waves; }
};

// A contender's server. It listens on loopback, calls start_clients(), and returns the bytes that
// it read once the last connection has closed.
using EchoServer = Size (*)(const Traffic&);

inline sockaddr_in loopback(std::uint16_t port) {
  return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
}

inline void send_at_once(int socket) {
  const int on = 1;
  ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

// For the contenders that make no listening socket of their own.
struct Listening {
  Listening() {
    sockaddr_in address = loopback(0);
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    send_at_once(socket);
    require(::bind(socket, generic, size) == 0 && ::listen(socket, SOMAXCONN) == 0 &&
            ::getsockname(socket, generic, &size) == 0);
    port = ntohs(address.sin_port);
  }

  int socket = ::socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  std::uint16_t port = 0;
};

struct EchoClient {
  // Keeps at most 64 KiB under way, or 5,000 clients would use up the kernel's memory for sockets.
  void send_more(const Traffic& traffic) {
    static const std::string bytes(65536, 'x');
    const Size answered = received / traffic.copies;
    const Size messages_begun =
        std::min(answered / traffic.message_size + 1, traffic.messages_each);
    const Size may_have_sent = std::min(messages_begun * traffic.message_size, answered + 65536);
    if (sent == may_have_sent) return;
    const ssize_t count = ::send(socket, bytes.data(), may_have_sent - sent, MSG_NOSIGNAL);
    require(count > 0);
    sent += static_cast<Size>(count);
  }

  // True once it has had every answer.
  bool receive(const Traffic& traffic) {
    static std::array<char, 65536> buffer;
    const ssize_t count = ::recv(socket, buffer.data(), buffer.size(), 0);
    require(count > 0);
    received += static_cast<Size>(count);
    return received == traffic.messages_each * traffic.message_size * traffic.copies;
  }

  int socket = ::socket(AF_INET, SOCK_STREAM, 0);
  Size sent = 0;
  Size received = 0;
};

inline void run_a_wave(std::uint16_t port, const Traffic& traffic) {
  const int epoll = ::epoll_create1(0);
  const sockaddr_in server = loopback(port);
  std::vector<EchoClient> clients(traffic.at_once);
  for (EchoClient& client : clients) {
    send_at_once(client.socket);
    require(::connect(client.socket, reinterpret_cast<const sockaddr*>(&server), sizeof server) ==
            0);
    epoll_event interest{EPOLLIN, {.ptr = &client}};
    ::epoll_ctl(epoll, EPOLL_CTL_ADD, client.socket, &interest);
    client.send_more(traffic);
  }
  std::array<epoll_event, 256> ready{};
  for (Size finished = 0; finished < clients.size();) {
    const int count = ::epoll_wait(epoll, ready.data(), ready.size(), -1);
    for (Size i = 0; std::cmp_less(i, count); ++i) {
      EchoClient& client = *static_cast<EchoClient*>(ready[i].data.ptr);
      if (client.receive(traffic)) ++finished;
      client.send_more(traffic);
    }
  }
  for (const EchoClient& client : clients) ::close(client.socket);
  ::close(epoll);
}

inline double mb_before_clients = 0;

inline void start_clients(std::uint16_t port, const Traffic& traffic) {
  struct sigaction on_exit {};  // If the clients fail, the server must not wait for them for ever.
  on_exit.sa_flags = SA_SIGINFO | SA_NOCLDSTOP;
  on_exit.sa_sigaction = [](int, siginfo_t* child, void*) {
    if (child->si_status != 0) ::_exit(1);
  };
  ::sigaction(SIGCHLD, &on_exit, nullptr);
  const pid_t pid = ::fork();
  require(pid >= 0);
  if (pid == 0) {
    for (Size wave = 0; wave < traffic.waves; ++wave) run_a_wave(port, traffic);
    ::_exit(0);
  }
  mb_before_clients = peak_mb();
  start_stopwatch();
}

// What a server calls as each connection ends. True after the last.
inline bool was_the_last(const Traffic& traffic) {
  static Size closed = 0;
  // When the first client leaves, all have had their answers, and the rest are open and idle.
  if (closed == 0) {
    const double bytes = (peak_mb() - mb_before_clients) * 1024 * 1024;
    samples = {bytes / static_cast<double>(traffic.at_once)};
  }
  return ++closed == traffic.connections();
}

template <EchoServer serve, Size at_once, Size message_size, Size copies = 1>
Size echo(Size messages) {
  const Size clients = std::clamp<Size>(messages, 1, at_once);
  return serve({clients, std::max<Size>(messages / clients, 1), message_size, copies});
}

template <EchoServer serve>
Register register_streams(const std::string& contender) {
  return {contender,
          {{"echo_1", echo<serve, 1, 64>},
           {"echo_100", echo<serve, 100, 64>},
           {"echo_5000", echo<serve, 5000, 64>},
           {"echo_1mb_1", echo<serve, 1, 1'000'000>},
           {"echo_1mb_100", echo<serve, 100, 1'000'000>},
           {"echo_1mb_5000", echo<serve, 5000, 1'000'000>},
           {"small_writes", echo<serve, 100, 64, 50>},
           {"accept", [](Size size) {
              return serve({.at_once = 100, .messages_each = 1, .waves = (size + 99) / 100});
            }}}};
}

}  // namespace bench
