// Chapter 13, with a bug on purpose: it adds up a file of numbers, and dies with one word.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;

int main() {
  EventLoop loop;
  int total = 0;
  loop.add<ReadLinesEvent>("examples/tutorial/numbers.txt", [&](std::string_view line) {
    const int number = std::stoi(std::string{line});
    total += number;
  });
  loop.run();
  std::cout << total << '\n';
}
