// A solution to ../11_deadlock.cpp.

#include <eventloop/eventloop.hpp>

using namespace eventloop;

void sort_words(EventLoop& loop, const std::vector<std::string>& words, std::string& sorted) {
  const auto sort = loop.add<ProcessEvent>(
      Command{.argv = {"sort"}, .keep_input_open = true},
      [&sorted](Result<ProcessOutput> child) { sorted = child.value().out; });
  for (const std::string& word : words) sort->write(word + '\n');
  sort->close_input();
}

#include "../checks/11_deadlock.hpp"
