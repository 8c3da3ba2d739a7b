// Where one of a Command's three standard streams goes, or comes from.
//
//   Command{.argv = {"make"}, .out = Redirect::file("make.log"), .err = Redirect::to_out()}
//   Command{.argv = {"./server"}, .out = Redirect::terminal()}  // Its lines come at once.
//   Command{.argv = {"wc"}, .in = Redirect::from(read_end)}
#pragma once

#include <filesystem>

#include "eventloop/system/file_id.hpp"
#include "eventloop/system/pipe.hpp"

namespace eventloop {

struct Redirect {
  // Through a pipe whose other end is ours. Output goes into the ProcessOutput, or to on_line() or
  // on_bytes(). Input comes from Command::input and write().
  static Redirect collect() { return {Kind::Collect}; }

  // For output: the same through a pseudo-terminal that changes no bytes. Most programs then write
  // line by line and in colour, as they would for a person.
  static Redirect terminal() { return {Kind::Terminal}; }

  // Our own stdin, stdout or stderr.
  static Redirect inherit() { return {Kind::Inherit}; }

  // Output goes to the end of the file, which is made if need be. A relative path starts from our
  // directory.
  static Redirect file(std::filesystem::path path) { return {Kind::File, std::move(path)}; }

  // For `err` only: wherever `out` goes, and in order with it, like the shell's 2>&1.
  static Redirect to_out() { return {Kind::ToOut}; }

  // A pipe, socket or file of yours. Keep the Fd open until the child has started, and then close
  // it.
  static Redirect to(const Fd& fd);
  static Redirect from(const Fd& fd) { return to(fd); }

  enum class Kind { Collect, Terminal, Inherit, File, ToOut, Descriptor };
  Kind kind = Kind::Collect;
  std::filesystem::path path{};
  int descriptor = -1;
  detail::FileId descriptors_file{};  // To notice that the number has come to mean another.
};

namespace detail {

// The child gets one end of these, if it is open, and we keep the other, if it is.
Pipe open_input(const Redirect& redirect);
Pipe open_output(const Redirect& redirect);

}  // namespace detail
}  // namespace eventloop
