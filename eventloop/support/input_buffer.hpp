// Bytes that have been read and not yet used. They arrive in chunks, cut anywhere, and are taken
// from the front: as lines, or by count. A line ends in LF or CRLF.
//
//   input.append("one\r\ntw");
//   while (auto line = input.take_line()) use(*line);  // "one"
//   input.append("o");
//   input.take_last_line();                            // "two", for when the input has ended.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace eventloop::detail {

// Every view that this gives out is valid until the next call that is not const.
class InputBuffer {
 public:
  void reserve(std::size_t size) { store_.reserve(size); }
  void append(std::string_view chunk);

  std::string_view bytes() const { return std::string_view{store_}.substr(taken_); }
  std::size_t size() const { return store_.size() - taken_; }
  bool empty() const { return size() == 0; }

  std::string_view take(std::size_t count);
  std::string take_all();

  // For text. These leave out the line's ending, and a byte order mark before the first line.
  std::optional<std::string_view> take_line();
  std::optional<std::string_view> take_last_line();

  // After take_line() has given nothing: whether that is because the line is over 64 MiB.
  bool line_is_too_long() const;

  // For a child's output, which is never refused: a line over the limit comes in parts.
  std::optional<std::string_view> take_line_or_part();

  // Frees the memory of what has been taken, so that an idle connection holds next to none.
  void trim();

 private:
  std::optional<std::string_view> take_whole_line();

  std::string store_;
  std::size_t taken_ = 0;     // The bytes of store_ before this have been used.
  std::size_t searched_ = 0;  // So many after those have no LF: a long line is searched only once.
  bool is_at_start_ = true;
};

}  // namespace eventloop::detail
