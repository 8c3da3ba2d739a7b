// Gathers pieces into one string, with a bounded amount of work in each call. Appending to a plain
// string would now and then copy all of it, and for 600 MB that holds the loop for most of a
// second.
//
//   collector.append(piece);                           // In each tick, until the input ends.
//   if (!collector.join_some()) return Next::again();  // Then in each tick, until it is whole.
//   callback(collector.take());
#pragma once

#include <list>
#include <string>
#include <string_view>

namespace eventloop::detail {

class Collector {
 public:
  void expect(std::size_t size) { text_.reserve(size); }  // A right guess saves the joining.
  void append(std::string_view piece);
  std::size_t size() const { return size_; }

  bool join_some();    // True once all is joined.
  std::string take();  // Joins what is left, and leaves this empty.

 private:
  std::string text_;             // The beginning ...
  std::list<std::string> rest_;  // ... and the blocks that follow it.
  std::size_t size_ = 0;
};

}  // namespace eventloop::detail
