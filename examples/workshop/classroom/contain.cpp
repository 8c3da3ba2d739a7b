// For `make grade`: runs a command for at most so long, and then ends every process that it has
// left behind. Exits as the command did, or with 124 if the time was up.
// Usage: contain SECONDS COMMAND...

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

namespace {

// A process's line in /proc reads "PID (NAME) STATE PARENT ...", and NAME may have anything in it.
void kill_our_children() {
  for (const auto& entry : std::filesystem::directory_iterator{"/proc"}) {
    std::ostringstream text;
    text << std::ifstream{entry.path() / "stat"}.rdbuf();
    const std::string line = text.str();
    pid_t pid = 0;
    pid_t parent = 0;
    char state = 0;
    std::istringstream{line} >> pid;
    std::istringstream{line.substr(line.rfind(')') + 1)} >> state >> parent;
    if (pid > 0 && parent == ::getpid()) ::kill(pid, SIGKILL);
  }
}

// When a child dies its own children become ours, so this goes on until there are none.
void end_all_descendants() {
  do {
    kill_our_children();
  } while (::wait(nullptr) > 0);
}

// Returns the command's exit code, unless another of the signals comes first.
int wait_for(pid_t command, const sigset_t& signals) {
  for (;;) {
    const int signal = ::sigwaitinfo(&signals, nullptr);
    if (signal == SIGALRM) return 124;
    if (signal > 0 && signal != SIGCHLD) return 128 + signal;
    int status = 0;
    for (pid_t ended = 0; (ended = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == command) return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  const int seconds = argc > 2 ? std::atoi(argv[1]) : 0;
  if (seconds <= 0) {
    std::cerr << "usage: contain SECONDS COMMAND...\n";
    return 2;
  }
  sigset_t signals;
  sigset_t usual;
  ::sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGALRM, SIGINT, SIGTERM, SIGHUP}) {
    ::sigaddset(&signals, signal);
  }
  ::sigprocmask(SIG_BLOCK, &signals, &usual);

  // Orphans come to us and not to init, even those that have left the command's process group.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t command = ::fork();
  if (command == 0) {
    ::setsid();  // A signal to its whole group does not reach the grader.
    ::sigprocmask(SIG_SETMASK, &usual, nullptr);
    ::execvp(argv[2], argv + 2);
  }
  if (command <= 0) {
    std::perror(argv[2]);
    return 127;
  }
  ::alarm(static_cast<unsigned>(seconds));
  const int code = wait_for(command, signals);
  end_all_descendants();
  return code;
}
