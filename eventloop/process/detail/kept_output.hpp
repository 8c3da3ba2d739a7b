// One stream of one worker, held over all its runs until someone reads it: as bytes, or as lines.
//
//   kept.append("one\ntw");
//   kept.take_lines("web");  // "[web] one\n"
//   kept.take_bytes();       // "tw"
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace eventloop::detail {

class KeptOutput {
 public:
  void append(std::string_view bytes);
  void end_run();  // Its last line is now whole, with or without a newline.

  std::string take_bytes();
  std::string take_lines(std::string_view name);  // Leaves an unfinished line.

  std::size_t size() const { return bytes_.size(); }

 private:
  std::string bytes_;
  std::vector<std::size_t> run_ends_;  // Without these, two runs could share a line.
  std::size_t whole_lines_end_ = 0;
};

}  // namespace eventloop::detail
