#include "eventloop/process/redirect.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <array>

#include "eventloop/system/stdio_buffers.hpp"

namespace eventloop {

Redirect Redirect::to(const Fd& fd) {
  if (!fd.is_open()) throw std::invalid_argument("a Redirect needs an open Fd");
  return {Kind::Descriptor, {}, fd.get(), detail::FileId::of(fd.get())};
}

namespace detail {
namespace {

// A pseudo-terminal works like a pipe whose write end passes for a screen.
Pipe make_terminal() {
  constexpr int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
  Pipe ends{own(::open("/dev/ptmx", flags), "open", "/dev/ptmx"), Fd{}};
  std::array<char, 64> path{};
  ::unlockpt(ends.read_end.get());  // If either of these fails, so does the open().
  ::ptsname_r(ends.read_end.get(), path.data(), path.size());
  ends.write_end = own(::open(path.data(), flags), "open terminal", path.data());
  termios settings{};
  ::tcgetattr(ends.write_end.get(), &settings);
  ::cfmakeraw(&settings);  // Or each LF would become CRLF.
  if (::tcsetattr(ends.write_end.get(), TCSANOW, &settings) != 0) throw errno_error("tcsetattr");
  winsize size{24, 80, 0, 0};
  ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);  // The size of ours, if we have one.
  ::ioctl(ends.write_end.get(), TIOCSWINSZ, &size);
  return ends;
}

// Ordinary programs take "not yet" for an error.
Fd blocking(Fd fd) {
  ::fcntl(fd.get(), F_SETFL, ::fcntl(fd.get(), F_GETFL) & ~O_NONBLOCK);
  return fd;
}

// Without O_NONBLOCK, opening a FIFO would hold the loop until its other end was opened.
Fd open_file(const Redirect& redirect, int flags) {
  const int number = ::open(redirect.path.c_str(), flags | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0666);
  return blocking(own(number, "open", redirect.path.native()));
}

// A FIFO whose writer had yet to come would look like an empty file.
Fd open_input_file(const Redirect& redirect) {
  std::error_code open_will_say;
  if (!std::filesystem::is_fifo(redirect.path, open_will_say)) return open_file(redirect, O_RDONLY);
  throw std::system_error(ESPIPE, std::generic_category(),
                          "open " + redirect.path.native() + " (for a pipe, use Redirect::from())");
}

Fd copy_descriptor(const Redirect& redirect) {
  if (FileId::of(redirect.descriptor) != redirect.descriptors_file) {
    throw std::system_error(std::make_error_code(std::errc::bad_file_descriptor),
                            "an Fd given to a Redirect must stay open until the child starts");
  }
  return blocking(own(::fcntl(redirect.descriptor, F_DUPFD_CLOEXEC, 0), "dup"));
}

}  // namespace

Pipe open_input(const Redirect& redirect) {
  if (redirect.kind == Redirect::Kind::Collect) return make_pipe();
  if (redirect.kind == Redirect::Kind::File) return {open_input_file(redirect), Fd{}};
  if (redirect.kind == Redirect::Kind::Descriptor) return {copy_descriptor(redirect), Fd{}};
  return {};
}

Pipe open_output(const Redirect& redirect) {
  switch (redirect.kind) {
    case Redirect::Kind::Collect:
      return make_pipe();
    case Redirect::Kind::Terminal:
      return make_terminal();
    case Redirect::Kind::File:
      return {Fd{}, open_file(redirect, O_WRONLY | O_APPEND | O_CREAT)};
    case Redirect::Kind::Descriptor:
      return {Fd{}, copy_descriptor(redirect)};
    case Redirect::Kind::Inherit:
      flush_standard_streams();  // What we have printed comes first.
      break;
    case Redirect::Kind::ToOut:
      break;
  }
  return {};
}

}  // namespace detail
}  // namespace eventloop
