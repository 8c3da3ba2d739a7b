// A program to run as a child process. No shell is involved, so an argument is only ever text.
//
//   Command{{"ls", "-l", "my notes"}}
//   Command{.argv = {"sort"}, .directory = "/tmp", .env = {{"LC_ALL", "C"}}, .input = "b\na\n"}
//
// A name without a slash is looked up in the child's PATH, which is ours unless `env` sets it.
// A name with one is taken from `directory`.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace eventloop {

struct Command {
  std::vector<std::string> argv;
  std::filesystem::path directory{};         // Empty: ours.
  std::map<std::string, std::string> env{};  // Added to ours.
  std::string input{};                       // Its stdin, then end of file ...
  bool keep_input_open = false;              // ... or more through write() and close_input().
};

namespace detail {

// Throws std::invalid_argument for a command that no system could run.
void check(const Command& command);

// What went wrong in a new child, in a form that it can send without allocating memory.
struct LaunchReport {
  enum class Step { SetUp, EnterDirectory, Execute, FindInterpreter };
  Step step = Step::SetUp;
  int error = 0;  // None.
};

// A Command in the form that execve() takes, worked out before there is a child.
class Executable {
 public:
  explicit Executable(const Command& command);  // Which must outlive this.
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;
  ~Executable() = default;

  // In the child: becomes the program. Returns only to say why it could not.
  LaunchReport execute() const;

  // In the parent: that report in words.
  std::system_error explain(LaunchReport report) const;

 private:
  const Command& command_;
  std::vector<std::string> candidates_;  // Where the program may be, in PATH's order.
  std::vector<std::string> added_variables_;
  std::vector<const char*> argv_;
  std::vector<const char*> environment_;
};

}  // namespace detail
}  // namespace eventloop
