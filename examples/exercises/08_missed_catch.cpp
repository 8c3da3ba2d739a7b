// Chapter 8. When the file cannot be read, `settings` should become "defaults". The program dies
// instead.

#include <eventloop/eventloop.hpp>

using namespace eventloop;

void load_settings(EventLoop& loop, const std::string& path, std::string& settings) {
  try {
    loop.add<ReadFileEvent>(path,
                            [&settings](Result<std::string> file) { settings = file.value(); });
  } catch (const std::system_error&) {
    settings = "defaults";
  }
}

#include "checks/08_missed_catch.hpp"
