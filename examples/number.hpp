// A whole number, from text that cannot be trusted. std::stoi() would take "12x" for 12.
//
//   number_in<std::uint16_t>("80")     // 80
//   number_in<std::uint16_t>("70000")  // Nothing: it does not fit.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

template <class Number>
std::optional<Number> number_in(std::string_view text, int base = 10) {
  const char* const last = text.data() + text.size();
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), last, number, base);
  if (error != std::errc{} || end != last) return std::nullopt;
  return number;
}
