// Where an error goes: into the callback's Result, and from there, if it is thrown, out of run().

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  EventLoop loop;
  try {
    loop.add<ReadFileEvent>("missing.txt",
                            [](Result<std::string> text) { std::cout << text.value(); });
  } catch (const std::exception& error) {
    std::cout << "caught around add(): " << error.what() << '\n';
  }
  loop.add<TimerEvent>(100ms, [] { std::cout << "the timer is unharmed\n"; });

  try {
    loop.run();
  } catch (const std::exception& error) {
    std::cout << "caught around run(): " << error.what() << '\n';
  }
  loop.run();
}
