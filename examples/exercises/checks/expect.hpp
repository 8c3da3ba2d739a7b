// What the checks share. Each stops at the first thing that is wrong, and says what it is.
#pragma once

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

using namespace std::chrono_literals;

[[noreturn]] inline void fail(const std::string& message) {
  std::cout << message << std::endl;
  std::quick_exit(1);
}

inline void expect(bool condition, const std::string& otherwise) {
  if (!condition) fail(otherwise);
}

// On one line, and cut short if it is long.
inline std::string shown(const std::string& bytes) {
  std::string line;
  for (const char byte : bytes.substr(0, 300)) line += byte == '\n' ? "\\n" : std::string{byte};
  return '"' + line + (bytes.size() > 300 ? "\"..." : "\"");
}

inline void expect_same(const std::string& what, const std::string& wanted,
                        const std::string& got) {
  if (got != wanted) fail(what + ":\n  wanted " + shown(wanted) + "\n  got    " + shown(got));
}

// The end of every check. A program that exits before it has not passed.
inline int solved() {
  std::cout << "Solved." << std::endl;
  return 0;
}

template <class Value>
std::string text(const Value& value) {
  std::ostringstream stream;
  stream << value;
  return stream.str();
}

inline std::string in_ms(std::chrono::nanoseconds time) { return text(time / 1ms) + " ms"; }

inline std::string listed(const std::vector<int>& numbers) {
  std::string list;
  for (const int number : numbers) list += (list.empty() ? "" : ", ") + text(number);
  return list;
}
