// A shell starts a long sleep in the background, prints far more than a pipe holds, and exits.
// The output all arrives, nothing hangs, and the sleep does not outlive the event.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;

int main() {
  EventLoop loop;
  const Command command{{"sh", "-c", "sleep 1000 & head -c 1000000 /dev/zero"}};
  loop.add<ProcessEvent>(command, [](Result<ProcessOutput> child) {
    std::cout << child.value().status << " after " << child.value().out.size() << " bytes\n";
  });
  loop.run();
}
