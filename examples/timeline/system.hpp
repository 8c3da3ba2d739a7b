// A folder for scratch files, and a way to start programs. The timeline uses no EventLoop for this:
// with LOOP=mine that would be the very loop that is being debugged.
//
//   const Scratch scratch;
//   const std::string symbols = scratch.output_of({"nm", "a.out"});
#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <vector>

namespace timeline {

struct Launch {
  std::vector<std::string> argv;
  std::map<std::string, std::string> env{};
  int in = 0;   // Becomes its stdin.
  int out = 1;  // Becomes its stdout and its stderr.
};

// In a session of its own, so that it gets Ctrl-C once, from us. It exits with 127 if it cannot
// run.
pid_t start(const Launch& launch);

class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string path(const std::string& name) const { return folder_ + '/' + name; }

  // Empty if the program fails, or is not installed.
  std::string output_of(const std::vector<std::string>& argv, const std::string& input = {}) const;

 private:
  // Not in $TMPDIR: a socket's path must be short, and LD_PRELOAD splits one at each space.
  std::string folder_ = "/tmp/timeline-XXXXXX";
};

}  // namespace timeline
