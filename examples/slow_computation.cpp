// A slow computation would hold the loop, so it runs in a Fork: a child process with a copy of our
// memory, which answers by printing. Meanwhile the loop is free.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int count_primes_below(int limit) {
  int primes = 0;
  for (int number = 2; number < limit; ++number) {
    int divisor = 2;
    while (divisor * divisor <= number && number % divisor != 0) ++divisor;
    if (divisor * divisor > number) ++primes;
  }
  return primes;
}

int main() {
  EventLoop loop;
  const auto progress = loop.add<IntervalEvent>(100ms, [] { std::cout << "the loop is free\n"; });
  loop.add<ProcessEvent>(Fork{[] { std::cout << count_primes_below(2'000'000); }},
                         [&](Result<ProcessOutput> child) {
                           std::cout << child.value().out << " primes\n";
                           progress->cancel();
                         });
  loop.run();
}
