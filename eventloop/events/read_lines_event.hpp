// Reads a file or a stream of any length line by line, holding only the line in hand. A line ends
// in LF, CRLF or the end of the input; one over 64 MiB is an error. A byte order mark is left out.
// file_reader.hpp says how it reads, and what can still block.
//
//   loop.add<ReadLinesEvent>(
//       "/dev/stdin", [](std::string_view line) { std::cout << line.size() << '\n'; },
//       [](Result<std::size_t> count) { std::cout << count.value() << " lines\n"; });
#pragma once

#include <functional>
#include <optional>

#include "eventloop/core/event.hpp"
#include "eventloop/events/detail/file_reader.hpp"
#include "eventloop/support/result.hpp"

namespace eventloop {

class ReadLinesEvent : public Event {
 public:
  using LineCallback = std::function<void(std::string_view line)>;  // Valid during the call.
  using Callback = std::function<void(Result<std::size_t> line_count)>;

  // With no `callback`, an error is thrown from run().
  ReadLinesEvent(std::string path, LineCallback on_line, Callback callback = nullptr);

  std::string describe() const override { return "read lines of " + path_; }

 private:
  Next start() override;
  Next tick() override;
  void trigger() override;
  void cleanup() noexcept override;

  void deliver(detail::LineBuffer& lines);

  std::string path_;
  std::optional<detail::FileReader> file_;
  Result<std::size_t> count_{0};
  LineCallback on_line_;
  Callback callback_;
};

}  // namespace eventloop
