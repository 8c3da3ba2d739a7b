// Executes this program again, as it was first started, in the same process: the pid stays, and so
// does the lock on the pid file.
//
//   const Rerun rerun;             // At start-up, before the directory changes.
//   rerun.execute(locked_file);    // Does not return. In the new program ...
//   Rerun::take_handover();        // ... gives that file.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "eventloop/core/fd.hpp"

namespace eventloop::detail {

class Rerun {
 public:
  Rerun();

  // Throws std::system_error when it cannot. `keep` may be closed.
  [[noreturn]] void execute(const Fd& keep) const;

  // Empty on a first start.
  static std::optional<Fd> take_handover();

 private:
  // Read now and by name: after an upgrade, /proc/self/exe still leads to the old program.
  std::filesystem::path program_ = std::filesystem::read_symlink("/proc/self/exe");
  std::filesystem::path directory_ = std::filesystem::current_path();
  std::vector<std::string> arguments_;
};

}  // namespace eventloop::detail
