// Stage 1: reads a whole file or pipe, without holding up the loop.
#pragma once

#include "examples/workshop/events/given.hpp"

class FileReader : public Event {
 public:
  using OnDone = std::function<void(int error, std::string text)>;

  FileReader(std::string path, OnDone on_done)
      : path_(std::move(path)), on_done_(std::move(on_done)) {}

 private:
  Next start() override {
    // Without O_NONBLOCK, even open() waits: for a named pipe's first writer.
    file_ = Fd{::open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
    if (!file_.is_open()) error_ = errno;
    return Next::again();
  }

  Next tick() override {
    if (error_ != 0) return Next::done();
    if (!is_readable()) return Next::when_readable(file_);
    std::array<char, 65536> chunk{};
    const ssize_t count = ::read(file_.get(), chunk.data(), chunk.size());
    if (count == 0) return Next::done();
    if (count < 0 && errno != EAGAIN) {
      error_ = errno;
      return Next::done();
    }
    if (count > 0) text_.append(chunk.data(), static_cast<std::size_t>(count));
    return Next::when_readable(file_);
  }

  // A named pipe that has had no writer yet reads as 0, as if it had ended. But it is not readable.
  bool is_readable() const {
    pollfd watch{.fd = file_.get(), .events = POLLIN, .revents = 0};
    return ::poll(&watch, 1, 0) > 0;
  }

  void trigger() override { on_done_(error_, std::move(text_)); }

  void cleanup() noexcept override {
    file_.close();
    on_done_ = nullptr;
  }

  std::string path_;
  OnDone on_done_;
  Fd file_;
  std::string text_;
  int error_ = 0;
};
