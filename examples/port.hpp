// The port that a server example is given as its argument. With none it is 0: any that is free.
#pragma once

#include <charconv>
#include <cstdint>
#include <stdexcept>
#include <string>

inline std::uint16_t port_from(int argc, char** argv) {
  const std::string text = argc > 1 ? argv[1] : "0";
  const char* const last = text.data() + text.size();
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.data(), last, port);
  if (error == std::errc{} && end == last) return port;
  throw std::invalid_argument(text + " is no port: give a number from 0 to 65535");
}
