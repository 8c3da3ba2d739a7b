// Why stage 5: a program that cannot work, and is restarted at once, takes up the whole machine.

#include <chrono>
#include <cstdlib>
#include <iostream>

int main() {
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds{1};
  int failures = 0;
  while (std::chrono::steady_clock::now() < end && std::system("exit 1") != 0) ++failures;
  std::cout << failures << " failures in one second\n";
}
