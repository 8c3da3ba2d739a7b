#include "eventloop/daemon/rerun.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "eventloop/process/fork.hpp"

namespace eventloop::detail {
namespace {
constexpr const char* handover_variable = "EVENTLOOP_HANDOVER";  // "PID DESCRIPTOR"
}

Rerun::Rerun() {
  std::ifstream command_line{"/proc/self/cmdline"};
  for (std::string word; std::getline(command_line, word, '\0');) arguments_.push_back(word);
}

void Rerun::execute(const Fd& keep) const {
  std::vector<char*> argv;
  for (const std::string& word : arguments_) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  std::filesystem::current_path(directory_);  // Relative paths must mean what they meant before.

  const std::string handover = std::to_string(::getpid()) + ' ' + std::to_string(keep.get());
  ::setenv(handover_variable, handover.c_str(), 1);
  ::fcntl(keep.get(), F_SETFD, 0);
  flush_standard_streams();
  ::execv(program_.c_str(), argv.data());
  throw errno_error("restart", program_.native());
}

std::optional<Fd> Rerun::take_handover() {
  const char* const handover = std::getenv(handover_variable);
  pid_t meant_for = 0;
  int kept = -1;
  if (handover != nullptr) std::istringstream{handover} >> meant_for >> kept;
  ::unsetenv(handover_variable);
  if (meant_for != ::getpid()) return std::nullopt;
  ::fcntl(kept, F_SETFD, FD_CLOEXEC);
  return Fd{kept};
}

}  // namespace eventloop::detail
