// How a child process ended: by exiting with a code, or by a signal.
//
//   if (!status.ok()) std::cerr << status << '\n';  // "exit 3", or "killed by SIGTERM"
//
// It has neither when other code in this process reaped the child first, with waitpid(-1).
#pragma once

#include <optional>
#include <ostream>
#include <string>

namespace eventloop {

struct ExitStatus {
  std::optional<int> code{};
  std::optional<int> signal{};

  // Of an exception that left a Fork, up to 64 KiB, with code 1. Or of the one that kept a
  // supervisor from launching a worker, with code 127, which is a shell's for that.
  std::string exception_text{};

  bool ok() const { return code == 0; }
};

std::string to_string(const ExitStatus& status);
std::ostream& operator<<(std::ostream& stream, const ExitStatus& status);

}  // namespace eventloop
