#include "eventloop/system/stdio_buffers.hpp"

#include <poll.h>
#include <stdio_ext.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <functional>
#include <iostream>

#include "eventloop/system/signal_mask.hpp"

// glibc's list of every open FILE. It exports these, though no header declares them.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" FILE* _IO_iter_begin();
extern "C" void _IO_list_lock();
extern "C" void _IO_list_unlock();
// NOLINTEND(bugprone-reserved-identifier)

namespace eventloop::detail {
namespace {

void if_not_in_use(FILE* file, const std::function<void()>& action) {
  if (::ftrylockfile(file) != 0) return;
  action();
  ::funlockfile(file);
}

}  // namespace

// fflush(nullptr) would wait for the lock of each FILE, and a thread that is reading stdin holds
// that one until somebody types.
void flush_standard_streams() {
  // After sync_with_stdio(false), these two have buffers of their own.
  if_not_in_use(stdout, [] { std::cout.flush(); });
  if_not_in_use(stderr, [] { std::clog.flush(); });
  _IO_list_lock();
  for (FILE* file = _IO_iter_begin(); file != nullptr; file = file->_chain) {
    if_not_in_use(file, [file] {
      if (::__fpending(file) > 0) std::fflush(file);
    });
  }
  _IO_list_unlock();
}

void reset_inherited_buffers() {
  for (FILE* file = _IO_iter_begin(); file != nullptr; file = file->_chain) {
    if (file == stdin || ::__fpending(file) > 0) ::__fpurge(file);
  }
  // Output to a pipe is normally held until a buffer fills, and lost if the child is killed.
  static std::array<char, BUFSIZ> buffer;
  std::setvbuf(stdout, buffer.data(), _IOLBF, buffer.size());
  std::cout.clear();
}

bool print_error_if_there_is_room(const std::string& line) {
  const SignalsBlocked sigpipe{SIGPIPE};  // Nor may a reader that has gone end us.
  pollfd errors{STDERR_FILENO, POLLOUT, 0};
  if (::poll(&errors, 1, 0) <= 0) return false;
  constexpr int room = 4000;  // About all that "writable" promises of a pipe.
  if (std::fprintf(stderr, "%.*s\n", room, line.c_str()) < 0) sigpipe.discard_one();
  return true;
}

}  // namespace eventloop::detail
