// Stage 3: runs a program, passes on what it prints, and says how it ended.
#pragma once

#include "examples/workshop/events/given.hpp"

using Argv = std::vector<std::string>;
using OnOutput = std::function<void(std::string_view bytes)>;
using OnEnd = std::function<void(int error, int status)>;

class Child : public Event {
 public:
  Child(Argv argv, OnOutput on_output, OnEnd on_end)
      : argv_(std::move(argv)), on_output_(std::move(on_output)), on_end_(std::move(on_end)) {}

 protected:  // Stage 4 builds on these.
  virtual void before_exec() {}
  pid_t pid() const { return pid_; }  // 0 when there is no child.

  Next tick() override {
    if (error_ != 0) return Next::done();
    if (output_.is_open()) read_output();
    if (output_.is_open()) return Next::when_readable(output_);
    return reap_if_exited() ? Next::done() : Next::when_readable(pidfd_);
  }

  virtual bool reap_if_exited() {
    if (::waitpid(pid_, &status_, WNOHANG) != 0) pid_ = 0;
    return pid_ == 0;
  }

  void cleanup() noexcept override {
    // This wait is brief, for SIGKILL cannot be caught.
    if (pid_ != 0 && ::kill(pid_, SIGKILL) == 0) TEMP_FAILURE_RETRY(::waitpid(pid_, nullptr, 0));
    output_.close();
    pidfd_.close();
    on_output_ = nullptr;
    on_end_ = nullptr;
  }

 private:
  Next start() override {
    error_ = launch();
    return Next::again();
  }

  // Gives 0, or the errno of the step that failed.
  int launch() {
    std::vector<char*> words;
    for (std::string& word : argv_) words.push_back(word.data());
    words.push_back(nullptr);
    Fd childs_output;
    Fd report;
    Fd childs_report;
    if (!open_pipe(output_, childs_output) || !open_pipe(report, childs_report)) return errno;

    const pid_t pid = ::fork();
    if (pid < 0) return errno;
    if (pid == 0) {
      before_exec();
      ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
      ::dup2(childs_output.get(), STDOUT_FILENO);
      ::dup2(childs_output.get(), STDERR_FILENO);
      ::execvp(words[0], words.data());
      const int error = errno;
      [[maybe_unused]] const ssize_t count = ::write(childs_report.get(), &error, sizeof error);
      ::_exit(127);  // exit() would run the parent's destructors, and flush its buffers again.
    }
    pid_ = pid;

    // This read is brief. An exec that works closes the pipe, and one that fails writes to it.
    childs_report.close();
    int error = 0;
    if (TEMP_FAILURE_RETRY(::read(report.get(), &error, sizeof error)) > 0) return error;
    ::fcntl(output_.get(), F_SETFL, O_NONBLOCK);  // Only our end: programs expect theirs to block.
    pidfd_ = Fd{static_cast<int>(::syscall(SYS_pidfd_open, pid, 0))};
    return pidfd_.is_open() ? 0 : errno;
  }

  static bool open_pipe(Fd& read_end, Fd& write_end) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) return false;
    read_end = Fd{ends[0]};
    write_end = Fd{ends[1]};
    return true;
  }

  void read_output() {
    std::array<char, 65536> chunk{};
    const ssize_t count = ::read(output_.get(), chunk.data(), chunk.size());
    if (count > 0) on_output_({chunk.data(), static_cast<std::size_t>(count)});
    if (count == 0) output_.close();
  }

  void trigger() override { on_end_(error_, status_); }

  Argv argv_;
  OnOutput on_output_;
  OnEnd on_end_;
  pid_t pid_ = 0;
  Fd output_;
  Fd pidfd_;
  int error_ = 0;
  int status_ = 0;
};
