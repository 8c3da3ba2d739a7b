// Text for a reader, and that text made safe for each place where it goes.
//
//   readable("caf\xe9")  // "caf\\xe9": valid UTF-8, whatever a program has printed
//   markup("a < b")      // "a &#x3c; b"
//   in_words(90min)      // "1 h 30 min"
#pragma once

#include <sstream>
#include <string>
#include <string_view>

#include "eventloop/support/time.hpp"

namespace timeline {

using eventloop::Duration;
using eventloop::TimePoint;

// Control characters, and bytes that are not UTF-8, become \xNN. "…" stands for the letters over.
std::string readable(std::string_view bytes, std::size_t letters = 1000);

// These two take readable text.
std::string markup(std::string_view text);  // For HTML and SVG.
std::string json(std::string_view text);    // With its quotes, and safe inside <script>.

std::string in_words(Duration duration);  // Rounded, to about three digits.

// Joins text and numbers.
template <class... Parts>
std::string join(const Parts&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

std::string content_of(const std::string& path);  // Throws if it cannot be read.

}  // namespace timeline
