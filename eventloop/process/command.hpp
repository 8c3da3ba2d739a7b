// A program to run as a child process. No shell is involved, so an argument is only ever text.
//
//   Command{{"ls", "-l", "my notes"}}
//   Command{.argv = {"sort"}, .directory = "/tmp", .env = {{"LC_ALL", "C"}}, .input = "b\na\n"}
//
// A name without a slash is looked up in the child's PATH, which is ours unless changed here.
// A name with one is taken from `directory`.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "eventloop/process/redirect.hpp"
#include "eventloop/support/time.hpp"

namespace eventloop {

struct Command {
  std::vector<std::string> argv;
  std::filesystem::path directory{};         // Empty: ours.
  std::map<std::string, std::string> env{};  // Added to ours.
  std::string input{};                       // Its stdin, then end of file ...
  bool keep_input_open = false;              // ... or more through write() and close_input().
  std::vector<std::string> unset_env{};      // Taken out of ours, before `env` is added.
  Redirect out = Redirect::collect();
  Redirect err = Redirect::collect();
  Duration linger = std::chrono::seconds{5};  // After its exit, for its helpers to finish.
  Redirect in = Redirect::collect();          // Any other takes the place of `input`.
};

namespace detail {
void check(const Command& command);  // Throws std::invalid_argument if no system could run it.
}

}  // namespace eventloop
