// Turns pieces of input, cut anywhere, into lines. A line ends in LF, CRLF or the end of the input.
//
//   lines.append("one\r\ntw");
//   while (auto line = lines.take()) use(*line);  // "one"
//   lines.end_input();
//   while (auto line = lines.take()) use(*line);  // "tw"
#pragma once

#include <optional>

#include "eventloop/support/byte_queue.hpp"

namespace eventloop::detail {

class LineBuffer {
 public:
  void append(std::string_view piece) { queue_.append(piece); }

  // In place of append(), where a lone CR is to end a line too, as a progress bar's does.
  void append_cutting_at_cr(std::string_view piece);

  void end_input() { input_ended_ = true; }

  // The next line without its ending, valid until the next call. One longer than max_line comes in
  // pieces, so that memory stays bounded.
  std::optional<std::string_view> take();

  // Whether the last take() gave such a piece, with more of the line to come.
  bool was_cut() const { return was_cut_; }

  std::string_view untaken() const { return queue_.bytes(); }

 private:
  enum class Last { Lf, Cr, Text };  // What append_cutting_at_cr() last put in.

  ByteQueue queue_;
  std::size_t searched_ = 0;  // No LF up to here: a long line is searched only once.
  bool input_ended_ = false;
  bool was_cut_ = false;
  bool has_held_much_ = false;
  Last last_ = Last::Lf;
};

}  // namespace eventloop::detail
