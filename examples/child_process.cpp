// A child process is given input, and its output and exit status come back. A command that cannot
// start is an error; one that starts and fails is a result like any other.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;

void report(Result<ProcessOutput> child) {
  if (!child) {
    std::cout << "could not start: " << child.error().what() << '\n';
    return;
  }
  std::cout << child.value().status << ", after printing:\n" << child.value().out;
}

int main() {
  EventLoop loop;
  loop.add<ProcessEvent>(Command{{"no-such-program"}}, report);
  loop.add<ProcessEvent>(Command{.argv = {"sort"}, .input = "pear\napple\n"}, report);
  loop.run();
}
