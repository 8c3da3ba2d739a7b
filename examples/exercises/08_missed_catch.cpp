// Chapter 8. With no settings file the program should use the defaults, but it dies instead.

#include <eventloop/eventloop.hpp>

#include "expect.hpp"

using namespace eventloop;

int main() {
  EventLoop loop;
  std::string settings;
  try {
    loop.add<ReadFileEvent>("no-such-settings.txt",
                            [&](Result<std::string> file) { settings = file.value(); });
  } catch (const std::system_error&) {
    settings = "defaults";
  }
  loop.run();

  expect(settings == "defaults", "The settings should be \"defaults\".");
}
