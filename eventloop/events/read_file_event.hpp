// Reads a whole file, of up to 1 GiB, a piece in each tick. It may be a disk file, a pipe, a FIFO,
// /dev/stdin or something in /proc. file_reader.hpp says how, and what can still block.
//
//   loop.add<ReadFileEvent>("notes.txt", [](Result<std::string> text) {
//     std::cout << text.value();
//   });
#pragma once

#include <functional>
#include <optional>

#include "eventloop/core/event.hpp"
#include "eventloop/events/detail/file_reader.hpp"
#include "eventloop/support/result.hpp"

namespace eventloop {

class ReadFileEvent : public Event {
 public:
  using Callback = std::function<void(Result<std::string>)>;

  ReadFileEvent(std::string path, Callback callback);

  std::string describe() const override { return "read " + path_; }

 private:
  Next start() override;
  Next tick() override;
  void trigger() override;
  void cleanup() noexcept override;

  void read_a_piece();
  bool fits(std::size_t size);
  detail::Collector& text() { return file_->unused().as_text(); }

  std::string path_;
  std::optional<detail::FileReader> file_;
  bool at_end_ = false;
  std::optional<std::system_error> error_;
  Callback callback_;
};

}  // namespace eventloop
