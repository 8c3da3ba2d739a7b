// Chapter 10: a child process by hand, with pipe, fork, dup2, exec, a pidfd and wait.
// It cannot be stopped or cancelled. ProcessEvent can.

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <iostream>

#include <eventloop/eventloop.hpp>

#include "checked.hpp"

using namespace eventloop;
using namespace std::chrono_literals;

// Not every C library has a function for this system call.
int open_pidfd(pid_t pid) { return static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)); }

class Child : public Event {
  Next start() override {
    std::array<int, 2> ends{};  // One to read from, and one to write to.
    checked(::pipe2(ends.data(), O_CLOEXEC), "pipe");
    pid_ = checked(::fork(), "fork");
    if (pid_ == 0) {
      ::dup2(ends[1], STDOUT_FILENO);
      ::execlp("sh", "sh", "-c", "echo hello; exit 3", nullptr);
      ::_exit(127);  // exec returns only if it has failed.
    }
    ::close(ends[1]);  // While we held this, the pipe would never end.
    ::fcntl(ends[0], F_SETFL, O_NONBLOCK);
    output_ = Fd{ends[0], "its output"};
    pidfd_ = Fd{open_pidfd(pid_), "its exit"};
    return Next::when_readable(output_);
  }

  Next tick() override {
    if (output_.is_open()) print_what_has_come();  // It closes output_ at the end.
    if (output_.is_open()) return Next::when_readable(output_);
    if (checked(::waitpid(pid_, &status_, WNOHANG), "waitpid") == pid_) return Next::done();
    return pidfd_.is_open() ? Next::when_readable(pidfd_) : Next::at(loop().now() + 5ms);
  }

  void print_what_has_come() {
    std::array<char, 4096> buffer{};
    const ssize_t count = ::read(output_.get(), buffer.data(), buffer.size());
    if (count < 0 && errno == EAGAIN) return;
    if (checked(count, "read") == 0) return output_.close();
    std::cout.write(buffer.data(), count);
  }

  void trigger() override {
    if (WIFEXITED(status_)) std::cout << "exit " << WEXITSTATUS(status_) << '\n';
    if (WIFSIGNALED(status_)) std::cout << "killed by signal " << WTERMSIG(status_) << '\n';
  }

  pid_t pid_ = 0;
  int status_ = 0;
  Fd output_;
  Fd pidfd_;  // Not open under valgrind, or before Linux 5.3. Then tick() has to keep asking.
};

int main() {
  EventLoop loop;
  loop.add<Child>();
  loop.run();
}
