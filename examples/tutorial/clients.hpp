// The clients of chapters 12 and 15. They run in a process of their own, so they are free to block.
#pragma once

#include <poll.h>

#include <array>
#include <iostream>
#include <string>
#include <utility>

#include "sockets.hpp"

class Client {
 public:
  Client(std::string name, std::uint16_t port)
      : name_(std::move(name)), socket_(connected_socket(port)) {}

  void send(const std::string& text) const {
    checked(::send(socket_, text.data(), text.size(), 0), "send");
    tell("sends " + quoted(text));
  }

  void hear_a_line() const {
    std::string line;
    while (!line.ends_with('\n')) line += receive();
    tell("hears " + quoted(line));
  }

  void wait_a_second() const {
    tell(becomes(POLLIN, 1000) ? "has an answer" : "hears nothing for a whole second");
  }

  void wait_to_be_cut_off() const {
    char byte = 0;
    tell(::recv(socket_, &byte, 1, 0) > 0 ? "has an answer" : "has been cut off");
  }

  void leave() const {
    ::close(socket_);
    tell("leaves");
  }

  // Sends lines and reads nothing, until the server takes no more.
  void flood() {
    const std::string line = std::string(999, 'z') + '\n';
    while (flooded_.size() < 200'000'000) {
      if (!becomes(POLLOUT, 200)) return tell("sends and never reads, until it is held up");
      const ssize_t count =
          checked(::send(socket_, line.data(), line.size(), MSG_DONTWAIT), "send");
      flooded_.append(line, 0, std::size_t(count));
    }
    tell("has put 200 MB into the server's memory");
  }

  void catch_up() const {
    const std::string whole_lines = flooded_.substr(0, flooded_.rfind('\n') + 1);
    std::string heard;
    while (heard.size() < whole_lines.size()) heard += receive();
    const std::string size = std::to_string(heard.size() / 1000) + " kB";
    tell(heard == whole_lines ? "reads at last, and gets all " + size + " back" : "hears nonsense");
  }

 private:
  bool becomes(short state, int milliseconds) const {
    pollfd wanted{socket_, state, 0};
    return ::poll(&wanted, 1, milliseconds) > 0;
  }

  std::string receive() const {
    std::array<char, 65536> buffer{};
    const ssize_t count = ::recv(socket_, buffer.data(), buffer.size(), 0);
    if (count > 0) return {buffer.data(), std::size_t(count)};
    tell("has been cut off");
    std::_Exit(1);
  }

  static std::string quoted(const std::string& text) {
    std::string shown;
    for (const char byte : text) shown += byte == '\n' ? "\\n" : std::string{byte};
    return '"' + shown + '"';
  }

  void tell(const std::string& news) const { std::cout << name_ << ' ' << news << std::endl; }

  std::string name_;
  int socket_;
  std::string flooded_;
};

inline void two_polite_clients(std::uint16_t port) {
  const Client ada{"Ada", port};
  ada.send("hello\n");
  ada.hear_a_line();
  const Client bob{"Bob", port};
  bob.send("hi\n");
  bob.wait_a_second();
  ada.leave();
  bob.hear_a_line();
}

inline void three_awkward_clients(std::uint16_t port) {
  const Client ada{"Ada", port};
  const Client bob{"Bob", port};
  Client cy{"Cy", port};
  ada.send("hel");
  cy.flood();
  bob.send("hi\n");
  bob.hear_a_line();
  ada.send("lo\n");
  ada.hear_a_line();
  cy.catch_up();
}
