#include "system.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "eventloop/core/fd.hpp"
#include "words.hpp"

namespace timeline {

using eventloop::Fd;
using eventloop::detail::errno_error;
using eventloop::detail::own;

pid_t start(const Launch& launch) {
  const pid_t pid = ::fork();
  if (pid < 0) throw errno_error("fork");
  if (pid > 0) return pid;

  ::setsid();
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  std::signal(SIGINT, SIG_DFL);  // A script's `&` leaves it ignored.
  ::dup2(launch.in, STDIN_FILENO);
  ::dup2(launch.out, STDOUT_FILENO);
  ::dup2(launch.out, STDERR_FILENO);
  for (const auto& [name, value] : launch.env) ::setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> argv;
  for (const std::string& word : launch.argv) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  ::execvp(argv[0], argv.data());
  std::perror(argv[0]);
  ::_exit(127);
}

Scratch::Scratch() {
  if (::mkdtemp(folder_.data()) == nullptr) throw errno_error("mkdtemp", folder_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::output_of(const std::vector<std::string>& argv,
                               const std::string& input) const {
  std::ofstream{path("in")} << input;
  const Fd in = own(::open(path("in").c_str(), O_RDONLY | O_CLOEXEC), "open", path("in"));
  constexpr int flags = O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC;
  const Fd out = own(::open(path("out").c_str(), flags, 0600), "open", path("out"));
  int status = 0;
  ::waitpid(start({argv, {{"LC_ALL", "C"}}, in.get(), out.get()}), &status, 0);
  return status == 0 ? content_of(path("out")) : "";
}

}  // namespace timeline
