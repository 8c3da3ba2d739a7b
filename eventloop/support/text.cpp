#include "eventloop/support/text.hpp"

#include <cxxabi.h>

#include <cmath>
#include <cstdlib>
#include <sstream>

namespace eventloop::detail {

std::string_view without_byte_order_mark(std::string_view first_line) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return first_line.starts_with(mark) ? first_line.substr(mark.size()) : first_line;
}

std::string to_text(Duration duration) {
  using namespace std::chrono_literals;
  if (duration == forever) return "ever";
  const double ms = std::chrono::duration<double, std::milli>(duration).count();
  std::ostringstream text;
  if (std::abs(ms) < 1000) {
    text << std::round(ms * 1000) / 1000 << " ms";
    return text.str();
  }
  std::chrono::milliseconds rest{std::llround(ms)};
  using Unit = std::pair<std::chrono::milliseconds, const char*>;
  for (const auto& [size, name] : {Unit{24h, " d"}, Unit{1h, " h"}, Unit{1min, " min"}}) {
    if (rest < size) continue;
    text << rest / size << name;
    rest %= size;
    if (rest == 0ms) return text.str();
    text << ' ';
  }
  text << std::chrono::duration<double>(rest).count() << " s";
  return text.str();
}

std::string escaped(std::string_view text, std::string_view also) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string safe;
  safe.reserve(text.size());
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code >= ' ' && code != 0x7f && also.find(letter) == std::string_view::npos) {
      safe += letter;
    } else {
      safe += {'\\', 'x', digits[code / 16U], digits[code % 16U]};
    }
  }
  return safe;
}

std::string class_name(const std::type_info& type) {
  char* const demangled = abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr);
  std::string name = demangled != nullptr ? demangled : type.name();
  std::free(demangled);
  const std::size_t last_scope = name.rfind("::", name.find('<'));
  return last_scope == std::string::npos ? name : name.substr(last_scope + 2);
}

std::string current_exception_text() {
  try {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "something that is not a std::exception";
  }
}

}  // namespace eventloop::detail
