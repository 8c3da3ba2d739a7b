// The check for ../11_deadlock.cpp, which includes it.

#include <algorithm>

#include "expect.hpp"

void check_with(std::vector<std::string> words) {
  EventLoop loop;
  std::string sorted = "no answer";
  sort_words(loop, words, sorted);
  expect(sorted == "no answer", "sort_words() did not leave the waiting to the caller's run().");
  loop.run();

  std::sort(words.begin(), words.end());
  std::string wanted;
  for (const std::string& word : words) wanted += word + '\n';
  expect_same("What sort printed for " + text(words.size()) + " words", wanted, sorted);
}

int main() {
  check_with({"pear", "apple", "fig"});
  check_with({});
  std::vector<std::string> many;  // More than a pipe holds.
  for (int number = 150'000; number > 100'000; --number) many.push_back(std::to_string(number));
  check_with(many);
  return solved();
}
