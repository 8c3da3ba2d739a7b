// Why stage 1: the obvious way to read a file holds up the loop, if the file is slow.

#include <cstdio>
#include <fstream>
#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  FILE* const slow = ::popen("sleep 0.5; echo 42", "re");
  const std::string path = "/dev/fd/" + std::to_string(::fileno(slow));
  EventLoop loop;
  loop.add<TimerEvent>(0ms, [&] {
    std::string text;
    std::ifstream{path} >> text;
    std::cout << "after 500 ms the file says " << text << '\n';
  });
  loop.add<TimerEvent>(100ms, [] { std::cout << "the timer for 100 ms rings\n"; });
  loop.run();
  ::pclose(slow);
}
