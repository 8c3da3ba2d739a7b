// Why stage 2: a signal handler runs in the middle of whatever the program is doing.

#include <atomic>
#include <csignal>
#include <iostream>

std::atomic<int> ada = 50;
std::atomic<int> bob = 50;
std::atomic<int> total_at_the_signal = 0;

int main() {
  std::signal(SIGINT, [](int /*signal*/) { total_at_the_signal = ada + bob; });
  ada -= 30;
  std::raise(SIGINT);  // As if Ctrl-C were pressed just now.
  bob += 30;
  std::cout << "the bank has " << ada + bob << ", but the handler counted " << total_at_the_signal
            << '\n';
}
