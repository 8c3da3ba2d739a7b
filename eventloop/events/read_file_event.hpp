// Reads a whole file, of up to 1 GiB, a chunk in each tick. It may be a disk file, a pipe, a FIFO,
// /dev/stdin or something in /proc. file_reader.hpp says how, and what can still block.
//
//   loop.add<ReadFileEvent>("notes.txt", [](Result<std::string> text) {
//     std::cout << text.value();
//   });
#pragma once

#include <functional>
#include <optional>

#include "eventloop/core/event.hpp"
#include "eventloop/support/result.hpp"
#include "eventloop/system/file_reader.hpp"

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
  void wind_down() override { keep_loop_alive(false); }  // It goes on, but is not waited for.

  Next fail(const std::system_error& error);
  Next fail_at_the_limit();

  std::string path_;
  std::optional<detail::FileReader> file_;
  std::shared_ptr<detail::InputBuffer> text_;  // What has been read so far.
  std::optional<std::system_error> error_;
  Callback callback_;
};

}  // namespace eventloop
