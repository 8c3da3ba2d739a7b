// 500 commands, 8 at a time, each with a timeout. Each one that ends starts the next.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

int started = 0;
int succeeded = 0;
int timed_out = 0;

void start_next() {
  if (started == 500) return;
  const bool hangs = ++started % 100 == 0;
  const Command command{{"sleep", hangs ? "60" : "0"}};

  const auto child = add<ProcessEvent>(command, [](Result<ProcessOutput> result) {
    if (result.value().status.ok()) ++succeeded;
    if (result.value().timed_out) ++timed_out;
    start_next();
  });
  child->stop_after(1s);
}

int main() {
  EventLoop loop;
  loop.run([] {
    for (int i = 0; i < 8; ++i) start_next();
  });
  std::cout << succeeded << " succeeded, " << timed_out << " timed out\n";
}
