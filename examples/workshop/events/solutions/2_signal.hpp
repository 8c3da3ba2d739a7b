// Stage 2: turns a signal into an ordinary callback.
#pragma once

#include "examples/workshop/events/given.hpp"

class SignalWatcher : public Event {
 public:
  SignalWatcher(int signal, std::function<void()> on_signal)
      : signal_(signal), on_signal_(std::move(on_signal)) {}

 private:
  // A handler has no `this`, so it finds its pipe here, by the signal's number.
  static inline std::array<std::atomic<int>, NSIG> write_ends;

  // It may run in the middle of anything, even of malloc(), so all that it does is write a byte.
  // If the pipe is full, the loop is going to wake up anyway.
  static void handler(int signal) {
    const int interrupted_errno = errno;
    [[maybe_unused]] const ssize_t count = ::write(write_ends[std::size_t(signal)], "!", 1);
    errno = interrupted_errno;
  }

  Next start() override {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_NONBLOCK | O_CLOEXEC) != 0) fail("pipe2");
    read_end_ = Fd{ends[0]};
    write_end_ = Fd{ends[1]};
    write_ends.at(std::size_t(signal_)) = write_end_.get();

    struct sigaction action {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    if (::sigaction(signal_, &action, &old_action_) != 0) fail("sigaction");
    is_installed_ = true;
    return Next::when_readable(read_end_);
  }

  Next tick() override {
    std::array<char, 4096> bytes{};
    if (::read(read_end_.get(), bytes.data(), bytes.size()) > 0) on_signal_();
    return Next::when_readable(read_end_);
  }

  // The handler goes first, or it could write to a number that is by then someone else's.
  void cleanup() noexcept override {
    if (is_installed_) ::sigaction(signal_, &old_action_, nullptr);
    read_end_.close();
    write_end_.close();
    on_signal_ = nullptr;
  }

  static void fail(const char* call) {
    throw std::system_error{errno, std::generic_category(), call};
  }

  int signal_;
  std::function<void()> on_signal_;
  Fd read_end_;
  Fd write_end_;
  struct sigaction old_action_ {};
  bool is_installed_ = false;
};
