// A solution to ../08_missed_catch.cpp.

#include <eventloop/eventloop.hpp>

#include "../expect.hpp"

using namespace eventloop;

std::string load_settings(const std::string& path) {
  EventLoop loop;
  std::string settings;
  loop.add<ReadFileEvent>(
      path, [&](Result<std::string> file) { settings = file ? file.value() : "defaults"; });
  loop.run();
  return settings;
}

int main() {
  expect(load_settings("no-such-file") == "defaults", "A missing file should give \"defaults\".");
  expect(load_settings("/proc/sys/kernel/ostype") == "Linux\n",
         "A real file should give its text.");
}
