// What has been read from a file, and not yet handed to a callback.
//
// Readers of stdin often follow each other, as prompts do, and each reads far more than a line.
// So this belongs to the input and not to the reader: one that is cancelled takes nothing with it.
//
//   UnusedInput::of(stdin_number)->as_lines().take();  // "one", for the first reader.
//   UnusedInput::of(stdin_number)->as_text().take();   // "two\nthree\n", for the next.
#pragma once

#include <sys/types.h>

#include <memory>
#include <tuple>

#include "eventloop/support/collector.hpp"
#include "eventloop/support/line_buffer.hpp"

namespace eventloop::detail {

class UnusedInput {
 public:
  // The one that this thread's readers of an inherited descriptor share.
  static std::shared_ptr<UnusedInput> of(int descriptor);

  // All of it, in the form that the reader wants.
  LineBuffer& as_lines();
  Collector& as_text();

  // When its last reader leaves, a file is wound back, which serves the next program too. A pipe or
  // a terminal cannot be, so there the bytes stay here.
  void reader_arrives() { ++readers_; }
  void reader_leaves(int descriptor);

 private:
  // dup2() and fork() both make what was read someone else's.
  using Owner = std::tuple<dev_t, ino_t, pid_t>;
  static Owner owner_of(int descriptor);

  LineBuffer lines_;  // At least one of these two is empty.
  Collector text_;
  Owner owner_;
  int readers_ = 0;
};

}  // namespace eventloop::detail
