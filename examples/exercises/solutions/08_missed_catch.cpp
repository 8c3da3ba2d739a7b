// A solution to ../08_missed_catch.cpp.

#include <eventloop/eventloop.hpp>

#include "../expect.hpp"

using namespace eventloop;

int main() {
  EventLoop loop;
  std::string settings;
  loop.add<ReadFileEvent>("no-such-settings.txt", [&](Result<std::string> file) {
    settings = file ? file.value() : "defaults";
  });
  loop.run();

  expect(settings == "defaults", "The settings should be \"defaults\".");
}
