#include "scratch.hpp"

#include <filesystem>
#include <fstream>

#include "eventloop/support/errors.hpp"
#include "words.hpp"

namespace timeline {

Scratch::Scratch() {
  if (!::mkdtemp(folder_.data())) throw eventloop::detail::errno_error("mkdtemp", folder_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

// One Ctrl-C too many must not end the command. And system() would throw away one that is for us.
std::string Scratch::output_of(const std::string& command, const std::string& input) const {
  std::ofstream{path("in")} << input;
  const std::string line =
      join("trap '' INT; cd ", folder_, "; LC_ALL=C ", command, " <in >out 2>&1");
  FILE* const shell = ::popen(line.c_str(), "r");
  return shell != nullptr && ::pclose(shell) == 0 ? content_of(path("out")) : "";
}

}  // namespace timeline
