// A temporary folder, in which shell commands can be run. Its path needs no quoting.
//
//   const Scratch scratch;
//   const std::string sorted = scratch.output_of("sort", "b\na\n");
#pragma once

#include <string>

namespace timeline {

class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string path(const std::string& name) const { return folder_ + '/' + name; }

  // Empty if the command fails, or is not installed.
  std::string output_of(const std::string& command, const std::string& input = {}) const;

 private:
  // Not in $TMPDIR: a socket's path must be short, and LD_PRELOAD splits one at each space.
  std::string folder_ = "/tmp/timeline-XXXXXX";
};

}  // namespace timeline
