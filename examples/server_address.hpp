// For the Beanstalk examples: a server's address, as it is given on the command line.
#pragma once

#include <eventloop/beanstalk/client.hpp>

// "HOST", "HOST:PORT", "[IPV6]:PORT", or the path of a Unix socket.
inline eventloop::beanstalk::Options server_at(const std::string& address) {
  if (address.find('/') != std::string::npos) return {.unix_socket = address};
  const std::size_t colon = address.find(':', address.starts_with('[') ? address.find(']') : 0);
  eventloop::beanstalk::Options options{.host = address.substr(0, colon)};
  std::erase_if(options.host, [](char letter) { return letter == '[' || letter == ']'; });
  if (colon != std::string::npos) options.port = std::atoi(address.c_str() + colon + 1);
  return options;
}
