// A struct that travels through a queue. A body is bytes, so the two ends agree on a format. Text
// is safer than the struct's memory, which holds pointers and differs between machines.
#pragma once

#include <iomanip>
#include <optional>
#include <sstream>
#include <string>

struct Order {
  int quantity = 0;
  std::string item;
};

inline std::string encode(const Order& order) {
  std::ostringstream body;
  body << order.quantity << ' ' << std::quoted(order.item);
  return body.str();
}

inline std::optional<Order> decode(const std::string& body) {
  Order order;
  std::istringstream stream{body};
  if (stream >> order.quantity >> std::quoted(order.item)) return order;
  return std::nullopt;
}
