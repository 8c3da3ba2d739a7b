// The check for ../04_sleep.cpp, which includes it.

#include "expect.hpp"

void check_with(const std::vector<int>& deadlines) {
  const int woke = wake_time(deadlines);
  const std::string what = "With dishes due at " + listed(deadlines) + " it woke at " + text(woke);
  for (const int due : deadlines) {
    expect(due >= woke, what + ", so the one due at " + text(due) + " is late.");
  }
  expect(std::count(deadlines.begin(), deadlines.end(), woke) > 0, what + ", with nothing to do.");
}

int main() {
  for (std::vector<int> deadlines : std::vector<std::vector<int>>{
           {600, 200, 400}, {30, 0, 30, 7, 90}, {2'000'000'000, 1'999'999'999}, {50}}) {
    for (std::size_t turn = 0; turn < deadlines.size(); ++turn) {  // Each in each place.
      check_with(deadlines);
      std::rotate(deadlines.begin(), deadlines.begin() + 1, deadlines.end());
    }
  }
  return solved();
}
