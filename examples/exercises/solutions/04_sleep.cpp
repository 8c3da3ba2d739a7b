// A solution to ../04_sleep.cpp.

#include <algorithm>
#include <vector>

#include "../expect.hpp"

int wake_time(const std::vector<int>& deadlines) {
  return *std::min_element(deadlines.begin(), deadlines.end());
}

int main() {
  std::vector<int> deadlines{600, 200, 400};  // Eggs, tea, toast.
  while (!deadlines.empty()) {
    const int now = wake_time(deadlines);
    for (const int due : deadlines) {
      expect(due >= now, "A dish due at " + std::to_string(due) + " ms waited until " +
                             std::to_string(now) + '.');
    }
    expect(std::erase(deadlines, now) > 0, "The loop woke with nothing to do.");
  }
}
