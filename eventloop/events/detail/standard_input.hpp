// One reader's share of stdin, where readers often follow each other, as prompts do. A reader takes
// large pieces, so one that is cancelled holds bytes that the next must not miss.
//
//   first.give_back("two\n");
//   second.take_given_back();  // "two\n", unless a seek could put it back.
#pragma once

#include <functional>
#include <memory>
#include <string>

namespace eventloop::detail {

class StandardInput {
 public:
  // cleanup() comes a pass after cancel(), and the next reader may be sooner. So before it reads,
  // it calls the last one's `give_back_if_cancelled`, which may destroy that one.
  explicit StandardInput(std::function<void()> give_back_if_cancelled);
  StandardInput(const StandardInput&) = delete;
  StandardInput& operator=(const StandardInput&) = delete;
  ~StandardInput();

  void give_back(std::string_view unused);
  std::string take_given_back();  // Call before every read.

 private:
  struct Shared;  // By this thread's readers.

  std::shared_ptr<Shared> shared_;
  std::function<void()> give_back_if_cancelled_;
};

}  // namespace eventloop::detail
