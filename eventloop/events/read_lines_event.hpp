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
#include "eventloop/support/result.hpp"
#include "eventloop/system/file_reader.hpp"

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
  void wind_down() override { keep_loop_alive(false); }  // It goes on, but is not waited for.

  void hand_over(std::string_view line);
  Next fail(const std::system_error& error);

  std::string path_;
  std::optional<detail::FileReader> file_;
  std::shared_ptr<detail::InputBuffer> input_;
  Result<std::size_t> count_{0};
  LineCallback on_line_;
  Callback callback_;
};

}  // namespace eventloop
