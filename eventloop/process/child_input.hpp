// Our end of a child's stdin. A child may close it early, as `head` does. That is no error, and
// unsent() shows it.
//
//   input.write("a line\n");
//   input.send();                  // In each tick.
//   return input.when_writable();
#pragma once

#include <functional>

#include "eventloop/system/writer.hpp"

namespace eventloop::detail {

class ChildInput {
 public:
  void open(Fd pipe, const std::string& whose, std::string first_text);
  void send();  // What the pipe has room for. After the last of it, the child gets end of file.
  Next when_writable() { return writer_.when_writable(); }

  Result<void> write(std::string_view text);  // Fails at the limit of 1 GiB.
  std::size_t unsent() const { return writer_.unsent() + refused_; }
  void call_if_drained(std::function<void()>& on_drain) { writer_.call_if_drained(on_drain); }
  void close();  // At once.

  bool more_may_come = false;

 private:
  Writer writer_;
  std::size_t refused_ = 0;
};

}  // namespace eventloop::detail
