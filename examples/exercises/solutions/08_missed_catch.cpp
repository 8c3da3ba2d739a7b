// A solution to ../08_missed_catch.cpp.

#include <eventloop/eventloop.hpp>

using namespace eventloop;

void load_settings(EventLoop& loop, const std::string& path, std::string& settings) {
  loop.add<ReadFileEvent>(
      path, [&settings](Result<std::string> file) { settings = file ? file.value() : "defaults"; });
}

#include "../checks/08_missed_catch.hpp"
