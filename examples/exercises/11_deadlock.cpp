// Chapter 10. We wait for `sort`, and `sort` waits for us. Break the deadlock.

#include <eventloop/eventloop.hpp>

#include "expect.hpp"

using namespace eventloop;

int main() {
  EventLoop loop;
  std::string sorted;
  const auto sort =
      loop.add<ProcessEvent>(Command{.argv = {"sort"}, .keep_input_open = true},
                             [&](Result<ProcessOutput> child) { sorted = child.value().out; });
  sort->write("pear\n");
  sort->write("apple\n");
  loop.run();

  expect(sorted == "apple\npear\n", "sort printed: " + sorted);
}
