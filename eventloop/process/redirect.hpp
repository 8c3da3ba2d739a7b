// Where one of a Command's two output streams goes.
//
//   Command{.argv = {"make"}, .out = Redirect::file("make.log"), .err = Redirect::to_out()}
//   Command{.argv = {"./server"}, .out = Redirect::terminal()}  // Its lines come at once.
#pragma once

#include <filesystem>

namespace eventloop {

struct Redirect {
  // To us, through a pipe: into the ProcessOutput, or to on_line() or on_bytes().
  static Redirect collect() { return {Kind::Collect}; }

  // The same through a pseudo-terminal that changes no bytes. Most programs then write line by
  // line and in colour, as they would for a person.
  static Redirect terminal() { return {Kind::Terminal}; }

  // Straight to our own stdout or stderr.
  static Redirect inherit() { return {Kind::Inherit}; }

  // To the end of a file, which is made if need be. A relative path starts from our directory.
  static Redirect file(std::filesystem::path path) { return {Kind::File, std::move(path)}; }

  // For `err` only: wherever `out` goes, and in order with it, like the shell's 2>&1.
  static Redirect to_out() { return {Kind::ToOut}; }

  enum class Kind { Collect, Terminal, Inherit, File, ToOut };
  Kind kind = Kind::Collect;
  std::filesystem::path path{};
};

}  // namespace eventloop
