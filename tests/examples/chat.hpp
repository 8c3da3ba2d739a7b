// The chat_server example, or another that prints its port, and guests for it.
#pragma once

#include <netinet/in.h>

#include "tests/examples/example.hpp"

class Chat : public Running {
 public:
  explicit Chat(const Command& command = example("chat_server")) : Running(command) {
    const std::string address = "127.0.0.1 ";
    await(address);
    port_ =
        static_cast<std::uint16_t>(std::stoi(output.substr(output.find(address) + address.size())));
  }

  Fd join() const {
    Fd guest{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    const sockaddr_in address{AF_INET, htons(port_), {htonl(INADDR_LOOPBACK)}, {}};
    EXPECT_EQ(::connect(guest.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
              0);
    return guest;
  }

  static std::string line_for(const Fd& guest) {
    std::string text;
    EXPECT_TRUE(
        eventually([&] { return (text += detail::read_what_is_there(guest)).ends_with('\n'); }));
    return text;
  }

 private:
  std::uint16_t port_ = 0;
};
