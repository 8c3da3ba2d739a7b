// How an exercise checks itself.
#pragma once

#include <cstdlib>
#include <iostream>
#include <string>

inline void expect(bool condition, const std::string& otherwise) {
  if (condition) return;
  std::cout << otherwise << std::endl;
  std::_Exit(1);
}
