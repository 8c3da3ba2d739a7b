// The port that a server example is given as its argument. With none it is 0: any that is free.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "number.hpp"

inline std::uint16_t port_from(int argc, char** argv) {
  const std::string text = argc > 1 ? argv[1] : "0";
  if (const auto port = number_in<std::uint16_t>(text)) return *port;
  throw std::invalid_argument(text + " is no port: give a number from 0 to 65535");
}
