// A Command in the form that execve() takes: a path, and two arrays of C strings. It is worked out
// before there is a child, which may not allocate memory.
//
//   const Executable executable{command};
//   ::execve(executable.path(), executable.argv(), executable.environment());  // In the child.
//   throw executable.explain(error);                                           // In the parent.
#pragma once

#include <system_error>

#include "eventloop/process/command.hpp"

namespace eventloop::detail {

class Executable {
 public:
  explicit Executable(const Command& command);  // Which must outlive this.
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;
  ~Executable() = default;

  const char* path() const { return path_.c_str(); }
  char* const* argv() const { return const_cast<char* const*>(argv_.data()); }
  char* const* environment() const { return const_cast<char* const*>(environment_.data()); }

  std::system_error explain(int execve_error) const;

 private:
  const Command& command_;
  std::filesystem::path path_;  // Empty if PATH has no such program.
  std::vector<std::string> added_variables_;
  std::vector<const char*> argv_;
  std::vector<const char*> environment_;
};

}  // namespace eventloop::detail
