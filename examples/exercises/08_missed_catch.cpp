// Chapter 8. With no settings file the program should use the defaults, but it dies instead.

#include <eventloop/eventloop.hpp>

#include "expect.hpp"

using namespace eventloop;

std::string load_settings(const std::string& path) {
  EventLoop loop;
  std::string settings;
  try {
    loop.add<ReadFileEvent>(path, [&](Result<std::string> file) { settings = file.value(); });
  } catch (const std::system_error&) {
    settings = "defaults";
  }
  loop.run();
  return settings;
}

int main() {
  expect(load_settings("no-such-file") == "defaults", "A missing file should give \"defaults\".");
  expect(load_settings("/proc/sys/kernel/ostype") == "Linux\n",
         "A real file should give its text.");
}
