#include "words.hpp"

#include <cmath>
#include <fstream>
#include <iomanip>
#include <locale>
#include <sstream>

#include "eventloop/support/errors.hpp"

namespace timeline {
namespace {

// How many bytes the first letter has, or 0 if it is none that a page can show.
std::size_t size_of_letter(std::string_view bytes) {
  using Decoder = std::codecvt<char32_t, char8_t, std::mbstate_t>;
  const auto* const begin = reinterpret_cast<const char8_t*>(bytes.data());
  const char8_t* end = begin;
  char32_t letter = 0;
  char32_t* letter_end = nullptr;
  std::mbstate_t state{};
  std::use_facet<Decoder>(std::locale::classic())
      .in(state, begin, begin + bytes.size(), end, &letter, &letter + 1, letter_end);
  const bool is_control = (letter < ' ' && letter != '\t') || letter == 0x7f;
  const bool is_reserved = (letter >= 0xd800 && letter < 0xe000) || (letter | 1U) == 0xffff;
  return is_control || is_reserved ? 0 : static_cast<std::size_t>(end - begin);
}

std::string in_hex(char byte) {
  std::ostringstream digits;
  digits << std::hex << std::setw(2) << std::setfill('0') << +static_cast<unsigned char>(byte);
  return digits.str();
}

}  // namespace

std::string readable(std::string_view bytes, std::size_t letters) {
  std::string text;
  for (; !bytes.empty() && letters > 0; --letters) {
    const std::size_t size = size_of_letter(bytes);
    text += size > 0 ? std::string{bytes.substr(0, size)} : "\\x" + in_hex(bytes[0]);
    bytes.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return bytes.empty() ? text : text + "…";
}

std::string markup(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    const bool is_special = std::string_view{"<>&\"'"}.find(letter) != std::string_view::npos;
    safe += is_special ? "&#" + std::to_string(letter) + ';' : std::string{letter};
  }
  return safe;
}

std::string json(std::string_view text) {
  std::string safe = "\"";
  for (const char letter : text) {
    const bool is_special = std::string_view{"<\"\\\t"}.find(letter) != std::string_view::npos;
    safe += is_special ? "\\u00" + in_hex(letter) : std::string{letter};
  }
  return safe + '"';
}

std::string in_words(Duration duration) {
  using namespace std::chrono_literals;
  if (duration >= 59500ms && duration < eventloop::forever - 1s) {
    duration = std::chrono::round<std::chrono::seconds>(duration);
  }
  const auto both = [&](Duration large, const char* large_name, Duration small, const char* name) {
    const auto rest = duration % large / small;
    const std::string first = std::to_string(duration / large) + large_name;
    return rest == 0 ? first : first + ' ' + std::to_string(rest) + name;
  };
  if (duration >= 24h) return both(24h, " d", 1h, " h");
  if (duration >= 1h) return both(1h, " h", 1min, " min");
  if (duration >= 1min) return both(1min, " min", 1s, " s");

  const double ms = std::chrono::duration<double, std::milli>(duration).count();
  std::ostringstream text;
  if (ms >= 999.5) {
    text << std::round(ms / 10) / 100 << " s";
  } else {
    text << (ms >= 10 ? std::round(ms) : std::round(ms * 10) / 10) << " ms";
  }
  return text.str();
}

std::string content_of(const std::string& path) {
  const std::ifstream file{path, std::ios::binary};
  if (!file) throw eventloop::detail::errno_error("open", path);
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

}  // namespace timeline
