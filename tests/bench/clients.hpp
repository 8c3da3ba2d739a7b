// The other side of the stream workloads. The clients are the same plain system calls for every
// contender, in a process of their own, so the CPU time that is measured is the server's alone.
#pragma once

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/wait.h>

#include <csignal>
#include <functional>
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

inline void connect_to_loopback(int socket, std::uint16_t port) {
  const sockaddr_in server = loopback(port);
  send_at_once(socket);
  require(::connect(socket, reinterpret_cast<const sockaddr*>(&server), sizeof server) == 0);
}

inline std::uint16_t bind_to_a_free_port(int socket) {
  sockaddr_in address = loopback(0);
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  require(::bind(socket, generic, size) == 0 && ::getsockname(socket, generic, &size) == 0);
  return ntohs(address.sin_port);
}

// For the contenders that make no listening socket of their own.
struct Listening {
  Listening() {
    send_at_once(socket);
    require(::listen(socket, SOMAXCONN) == 0);
  }

  int socket = ::socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  std::uint16_t port = bind_to_a_free_port(socket);
};

inline constexpr Size line_size = 64;
inline constexpr Size pipelined_lines = 32;

// Every client sends one line over and over. This is up to 64 KiB of that, from any place in it.
inline std::string_view text_at(Size place, Size size) {
  static const std::string lines = [] {
    std::string all;
    while (all.size() <= 65536) all.append(line_size - 1, 'x').push_back('\n');
    return all;
  }();
  return std::string_view{lines}.substr(place % line_size, size);
}

struct EchoClient {
  // Keeps at most 64 KiB under way, or 5,000 clients would use up the kernel's memory for sockets.
  void send_more(const Traffic& traffic) {
    const Size answered = received / traffic.copies;
    const Size messages_begun =
        std::min(answered / traffic.message_size + 1, traffic.messages_each);
    const Size may_have_sent = std::min(messages_begun * traffic.message_size, answered + 65536);
    if (sent == may_have_sent) return;
    const std::string_view bytes = text_at(sent, may_have_sent - sent);
    const ssize_t count = ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    require(count > 0);
    sent += static_cast<Size>(count);
  }

  // True once it has had every answer.
  bool receive(const Traffic& traffic) {
    static std::array<char, 65536> buffer;
    const ssize_t count = ::recv(socket, buffer.data(), buffer.size(), 0);
    require(count >= 0);
    check(count > 0, "the server closed a connection before it had answered");
    const std::string_view answer{buffer.data(), static_cast<Size>(count)};
    check(answer == text_at(received, answer.size()), "an answer is not what was sent");
    received += answer.size();
    return received == traffic.messages_each * traffic.message_size * traffic.copies;
  }

  int socket = ::socket(AF_INET, SOCK_STREAM, 0);
  Size sent = 0;
  Size received = 0;
};

inline void run_a_wave(std::uint16_t port, const Traffic& traffic) {
  const int epoll = ::epoll_create1(0);
  std::vector<EchoClient> clients(traffic.at_once);
  for (EchoClient& client : clients) {
    connect_to_loopback(client.socket, port);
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

inline void fork_clients(const std::function<void()>& clients) {
  struct sigaction on_exit {};  // If the clients fail, the server must not wait for them for ever.
  on_exit.sa_flags = SA_SIGINFO | SA_NOCLDSTOP;
  on_exit.sa_sigaction = [](int, siginfo_t* child, void*) {
    if (child->si_status != 0) ::_exit(1);
  };
  ::sigaction(SIGCHLD, &on_exit, nullptr);
  const pid_t pid = ::fork();
  require(pid >= 0);
  if (pid != 0) return;
  clients();
  ::_exit(0);
}

// Only the clients know whether every answer came. Waiting for their word is off the clock.
inline void wait_for_clients() {
  stop_stopwatch();
  int status = 0;
  while (::wait(&status) < 0) require(errno == EINTR);
  check(status == 0, "the clients failed");
}

inline double mb_before_clients = 0;

inline void start_clients(std::uint16_t port, const Traffic& traffic) {
  fork_clients([&] {
    for (Size wave = 0; wave < traffic.waves; ++wave) run_a_wave(port, traffic);
  });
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

inline Size run_server(EchoServer serve, const Traffic& traffic) {
  const Size bytes_read = serve(traffic);
  wait_for_clients();
  return bytes_read;
}

template <EchoServer serve, Size at_once, Size message_size, Size copies = 1>
Size echo(Size messages) {
  const Size clients = std::clamp<Size>(messages, 1, at_once);
  return run_server(serve, {clients, std::max<Size>(messages / clients, 1), message_size, copies});
}

// For a server that reads a line, and writes it back, before it reads the next.
template <EchoServer serve>
Size pipelined(Size lines) {
  return echo<serve, 100, pipelined_lines * line_size>(lines / pipelined_lines);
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
              return run_server(serve,
                                {.at_once = 100, .messages_each = 1, .waves = (size + 99) / 100});
            }}}};
}

}  // namespace bench
