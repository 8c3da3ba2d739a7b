// The check for ../08_missed_catch.cpp, which includes it.

#include "expect.hpp"

void check_with(const std::string& path, const std::string& wanted) {
  EventLoop loop;
  std::string settings = "not loaded";
  load_settings(loop, path, settings);
  expect(settings == "not loaded" || settings == "defaults",
         "load_settings() waited for the file. Leave the waiting to the caller's run().");
  try {
    loop.run();
  } catch (const std::exception& error) {
    fail("This came out of run(), after load_settings() had returned:\n  " + text(error.what()) +
         "\nWhich line threw it, and was the try block still open then? To see the stack:"
         "\nmake debug EXAMPLE=08_missed_catch, and type: continue, backtrace");
  }
  expect_same("The settings from " + path, wanted, settings);
}

int main() {
  check_with("no-such-file", "defaults");
  check_with("/proc/sys/kernel/ostype", "Linux\n");
  check_with("/", "defaults");  // It exists, but it is a folder.
  check_with("/dev/null", "");
  return solved();
}
