// A Command in the form that execve() takes. It is worked out before there is a child, which may
// not allocate memory.
//
//   const Executable executable{command};
//   const LaunchReport report = executable.execute();  // In the child.
//   throw executable.explain(report);                  // In the parent.
#pragma once

#include <system_error>

#include "eventloop/process/command.hpp"

namespace eventloop::detail {

// Throws std::invalid_argument for a command that no system could run.
void check(const Command& command);

// What went wrong in a new child, in a form that it can send as plain bytes.
struct LaunchReport {
  enum class Step { SetUp, EnterDirectory, Find, Execute };
  Step step = Step::SetUp;
  int error = 0;              // None.
  std::size_t candidate = 0;  // Which of them it tried to execute.
};

class Executable {
 public:
  explicit Executable(const Command& command);  // Which must outlive this.
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;
  ~Executable() = default;

  LaunchReport execute() const;  // Becomes the program. Returns only to say why it could not.
  std::system_error explain(LaunchReport report) const;

 private:
  const Command& command_;
  std::vector<std::string> candidates_;  // Where the program may be, in PATH's order.
  std::vector<std::string> added_variables_;
  std::vector<const char*> argv_;
  std::vector<const char*> environment_;
};

}  // namespace eventloop::detail
