// A shell starts a long sleep in the background, prints far more than a pipe holds, and exits.
// The output all arrives. The sleep still holds the pipe, so it is given a moment and then stopped.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int main() {
  EventLoop loop;
  const Command command{.argv = {"sh", "-c", "sleep 1000 & head -c 1000000 /dev/zero"},
                        .linger = 200ms};
  loop.add<ProcessEvent>(command, [](Result<ProcessOutput> child) {
    std::cout << child.value().status << " after " << child.value().out.size() << " bytes\n";
    if (child.value().cut_short) std::cout << "what it left running was cut off\n";
  });
  loop.run();
}
