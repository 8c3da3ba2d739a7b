#include "eventloop/events/detail/standard_input.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <tuple>
#include <utility>

namespace eventloop::detail {
namespace {

// What was read belongs to one file and one process: dup2() and fork() both make it someone else's.
auto current_owner() {
  struct stat status {};
  ::fstat(STDIN_FILENO, &status);
  return std::tuple{status.st_dev, status.st_ino, ::getpid()};
}

}  // namespace

struct StandardInput::Shared {
  decltype(current_owner()) owner = current_owner();
  std::string given_back;
  const StandardInput* last_reader = nullptr;
};

StandardInput::StandardInput(std::function<void()> give_back_if_cancelled)
    : give_back_if_cancelled_(std::move(give_back_if_cancelled)) {
  thread_local std::shared_ptr<Shared> shared;
  if (!shared || shared->owner != current_owner()) shared = std::make_shared<Shared>();
  shared_ = shared;
}

StandardInput::~StandardInput() {
  if (shared_->last_reader == this) shared_->last_reader = nullptr;
}

// A file can be wound back, which serves the next program too. A pipe or a terminal cannot.
void StandardInput::give_back(std::string_view unused) {
  if (unused.empty() || shared_->owner != current_owner()) return;
  if (::lseek(STDIN_FILENO, -std::ssize(unused), SEEK_CUR) < 0) shared_->given_back += unused;
}

std::string StandardInput::take_given_back() {
  if (const StandardInput* const last = std::exchange(shared_->last_reader, this)) {
    if (const std::function<void()> copy = last->give_back_if_cancelled_) copy();
  }
  return std::exchange(shared_->given_back, {});
}

}  // namespace eventloop::detail
