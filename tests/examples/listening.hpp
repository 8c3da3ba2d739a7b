// A server example on a port of its own choice, and clients for it that block.
#pragma once

#include <netinet/in.h>

#include <cstring>

#include "tests/examples/example.hpp"

class Listening : public Running {
 public:
  explicit Listening(const Command& command) : Running(command) {
    const std::string words = "listening on 127.0.0.1 ";
    await(words);
    const std::size_t number = output.find(words) + words.size();
    run_until(loop, [&] { return output.find('\n', number) != std::string::npos; });
    port = static_cast<std::uint16_t>(std::stoi(output.substr(number)));
  }

  Fd join() const {
    Fd client{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    const timeval patience{60, 0};
    ::setsockopt(client.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    EXPECT_EQ(::connect(client.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
              0);
    return client;
  }

  // A client that has sent this.
  Fd join(const std::string& bytes) const {
    Fd client = join();
    put(client, bytes);
    return client;
  }

  // All that a client hears who sends this, and then ends its half.
  std::string ask(const std::string& bytes) const;

  // The server finds both the signal and the bytes waiting for it.
  void send_with_term(const Fd& client, const std::string& bytes) const {
    child->send_signal(SIGSTOP);
    EXPECT_TRUE(eventually([&] { return state().find("State:\tT") != std::string::npos; }));
    child->send_signal(SIGTERM);
    put(client, bytes);
    child->send_signal(SIGCONT);
  }

  // A figure such as "VmRSS" from /proc, in MiB. "VmHWM" is the most that it has ever been.
  int memory(const std::string& name) const {
    const std::string status = state();
    return std::stoi(status.substr(status.find(name + ':') + name.size() + 1)) / 1024;
  }

  std::uint16_t port = 0;

 private:
  std::string state() const {
    return content_of("/proc/" + std::to_string(child->pid()) + "/status");
  }
};

inline std::string bytes_for(const Fd& client, std::size_t count) {
  return detail::read_fully(client, count);
}

// Up to and with `last`, or up to the end.
inline std::string text_for(const Fd& client, const std::string& last) {
  std::string text;
  for (char byte = 0; !text.ends_with(last) && ::read(client.get(), &byte, 1) == 1;) text += byte;
  return text;
}

// It is a failure if the server does not close the connection, or resets it.
inline std::string rest_for(const Fd& client) {
  std::string all;
  std::string chunk(65536, '\0');
  ssize_t count = 0;
  while ((count = ::read(client.get(), chunk.data(), chunk.size())) > 0) {
    all.append(chunk, 0, static_cast<std::size_t>(count));
  }
  EXPECT_EQ(count, 0) << std::strerror(errno);
  return all;
}

inline std::string Listening::ask(const std::string& bytes) const {
  const Fd client = join(bytes);
  ::shutdown(client.get(), SHUT_WR);
  return rest_for(client);
}

// The trace shows whether an event was "cut off", as it is when a wind-down has had to wait for it.
inline Command traced(Command command) {
  command.env["EVENTLOOP_TRACE"] = "1";
  return command;
}

// For a test of memory: ASan must keep nothing that has been freed.
inline Command measured(const std::string& name, const Log& arguments) {
  Command command = plain(name, arguments);
  command.env["ASAN_OPTIONS"] = "quarantine_size_mb=0";
  return command;
}
