// Errors that several events give, and the limits behind them. The limits are there so that an
// endless source ends in a message and not in a machine that swaps.
//
//   if (text.size() + chunk.size() > max_collected) {
//     throw too_much_to_collect("read /dev/zero", "use a ReadLinesEvent");
//   }
#pragma once

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>

namespace eventloop::detail {

inline constexpr std::size_t max_chunk = std::size_t{64} << 10U;     // Read at once: 64 KiB.
inline constexpr std::size_t max_line = std::size_t{64} << 20U;      // 64 MiB.
inline constexpr std::size_t max_collected = std::size_t{1} << 30U;  // 1 GiB.

// errno as an exception whose text is "open notes.txt: No such file or directory".
inline std::system_error errno_error(std::string_view call, std::string_view subject = {}) {
  const int code = errno;
  std::string what{call};
  if (!subject.empty()) what.append(" ").append(subject);
  return {code, std::generic_category(), what};
}

inline std::system_error too_much_to_collect(const std::string& what, const std::string& instead) {
  return {std::make_error_code(std::errc::file_too_large),
          what + ": over the limit of 1 GiB held in memory (" + instead + ")"};
}

inline std::system_error too_long_a_line(const std::string& which, std::size_t limit = max_line) {
  const std::string size = limit >= max_line ? "64 MiB" : std::to_string(limit) + " bytes";
  return {std::make_error_code(std::errc::value_too_large),
          "read " + which + " is over the limit of " + size};
}

// For work that a wind-down did not wait for any longer.
inline std::system_error cut_off_error(const std::string& what) {
  return {std::make_error_code(std::errc::operation_canceled), "cut off: " + what};
}

// The same error, with "context: " before its text.
inline std::system_error in_context(const std::string& context, const std::system_error& error) {
  const std::string text = error.what();
  const std::size_t cause = text.rfind(": " + error.code().message());  // It will be added again.
  return {error.code(), context + ": " + text.substr(0, cause)};
}

}  // namespace eventloop::detail
