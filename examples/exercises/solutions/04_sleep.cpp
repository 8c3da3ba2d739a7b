// A solution to ../04_sleep.cpp.

#include <algorithm>
#include <vector>

int wake_time(const std::vector<int>& deadlines) {
  return *std::min_element(deadlines.begin(), deadlines.end());
}

#include "../checks/04_sleep.hpp"
