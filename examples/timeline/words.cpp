#include "words.hpp"

#include <array>
#include <clocale>
#include <cwchar>
#include <fstream>

#include "eventloop/support/errors.hpp"
#include "eventloop/support/text.hpp"

namespace timeline {
namespace {

using eventloop::detail::escaped;

// How many bytes the first letter has, or 0 if it is none that a page can show.
std::size_t size_of_letter(std::string_view bytes) {
  [[maybe_unused]] static const char* const locale = std::setlocale(LC_CTYPE, "C.UTF-8");
  wchar_t letter = 0;
  std::mbstate_t state{};
  const std::size_t size = std::mbrtowc(&letter, bytes.data(), bytes.size(), &state);
  const bool is_control = (letter < ' ' && letter != '\t') || letter == 0x7f;
  return size > 4 || is_control || (letter | 1) == 0xffff || letter > 0x10ffff ? 0 : size;
}

// Each of the special bytes in hex, between `before` and `after`.
std::string spelled(std::string_view text, std::string_view special, const char* before,
                    const char* after) {
  std::string safe;
  for (const char& byte : text) {
    const bool is_special = special.find(byte) != std::string_view::npos;
    safe +=
        is_special ? before + escaped({&byte, 1}, special).substr(2) + after : std::string{byte};
  }
  return safe;
}

}  // namespace

std::string readable(std::string_view bytes, std::size_t letters) {
  std::string text;
  for (; !bytes.empty() && letters > 0; --letters) {
    const std::size_t size = size_of_letter(bytes);
    text += size > 0 ? std::string{bytes.substr(0, size)} : escaped(bytes.substr(0, 1), bytes);
    bytes.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return bytes.empty() ? text : text + "…";
}

std::string markup(std::string_view text) { return spelled(text, "<>&\"'", "&#x", ";"); }

std::string json(std::string_view text) {
  return '"' + spelled(text, "<\"\\\t\n", "\\u00", "") + '"';
}

std::string in_words(Duration duration) {
  using namespace std::chrono_literals;
  using Rule = std::pair<Duration, Duration>;  // Below the first, a multiple of the second.
  const std::array rules{Rule{10ms, 100us}, Rule{1s, 1ms},   Rule{1min, 10ms},
                         Rule{1h, 1s},      Rule{24h, 1min}, Rule{eventloop::forever - 1h, 1h}};
  for (const auto& [limit, unit] : rules) {
    if (duration < limit) return eventloop::detail::to_text((duration + unit / 2) / unit * unit);
  }
  return "ever";
}

std::string content_of(const std::string& path) {
  const std::ifstream file{path, std::ios::binary};
  if (!file) throw eventloop::detail::errno_error("open", path);
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

}  // namespace timeline
