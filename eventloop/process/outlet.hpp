// Our own stdout or stderr, written without waiting, with an account of what never got there.
//
//   Outlet out{STDOUT_FILENO, "stdout"};
//   out.follow();
//   out.write("hello\n");
//   out.flush();
//   if (out.lost() > 0) report(out.first_error());
#pragma once

#include <optional>

#include "eventloop/system/file_id.hpp"
#include "eventloop/system/writer.hpp"

namespace eventloop::detail {

class Outlet {
 public:
  Outlet(int number, const char* name) : number_(number), name_(name) {}

  // Opens the stream, and again if the program has since pointed it elsewhere, as by freopen().
  void follow();
  bool is_same_file(const Outlet& other) const { return file_ == other.file_; }

  void write(std::string_view lines) { writer_.write(lines); }
  void flush();           // All that the reader can take. What meets an error is lost.
  std::size_t give_up();  // So is the backlog, and this says how much that was.

  std::size_t unsent() const { return writer_.unsent(); }
  Next when_writable() { return writer_.when_writable(); }
  void close() { writer_ = {}; }

  std::size_t lost() const { return lost_; }
  const std::system_error& first_error() const { return first_error_.value(); }  // If any is lost.
  bool reader_has_gone() const { return reader_has_gone_; }

 private:
  std::size_t lose_backlog(const std::system_error& error);

  int number_;
  const char* name_;
  FileId file_;
  Writer writer_;
  std::size_t lost_ = 0;
  std::optional<std::system_error> first_error_;
  bool reader_has_gone_ = false;
};

}  // namespace eventloop::detail
