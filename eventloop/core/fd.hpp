// Owns a file descriptor, and closes it in the one way that is safe while a loop watches it.
//
//   Fd socket{::socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
//   ::read(socket.get(), buffer, size);
//   return Next::when_readable(socket);  // From a tick(). One event at a time may wait on it.
#pragma once

#include <memory>
#include <string_view>
#include <utility>

#include "eventloop/support/errors.hpp"

namespace eventloop {
namespace detail {
class Poller;
}

class Fd {
 public:
  Fd() = default;
  explicit Fd(int number, const char* name = nullptr) : number_(number), name_(name) {}
  Fd(Fd&& other) noexcept { *this = std::move(other); }
  Fd& operator=(Fd&& other) noexcept;
  ~Fd() { close(); }

  int get() const { return number_; }  // -1 once closed.
  bool is_open() const { return number_ >= 0; }

  // What the trace calls it, such as "its output". Give a string literal: it is not copied.
  const char* name() const { return name_; }
  void set_name(const char* name) { name_ = name; }

  // Harmless when already closed. An event that waits on it stops doing so, and is not woken.
  void close() noexcept;

  // Lasts from the first wait until close(), which must tell the last poller to have watched it.
  struct Link {
    std::weak_ptr<detail::Poller> poller;
  };

 private:
  friend class Next;

  int number_ = -1;
  const char* name_ = nullptr;
  std::shared_ptr<Link> link_;
};

namespace detail {

// In a program started with stdout closed, number 1 is free, and whatever took it would receive
// all that the program prints. So this moves a descriptor away from 0, 1 and 2, or closes it.
Fd above_stdio(Fd fd);

// Takes what a system call returned: a new descriptor, or -1, for which it throws errno_error().
Fd own(int number, std::string_view call, std::string_view subject = {});

}  // namespace detail
}  // namespace eventloop
