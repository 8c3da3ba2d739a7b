#include "eventloop/events/shared_input.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <map>
#include <mutex>

namespace eventloop::detail {
namespace {

std::mutex mutex;

// By descriptor number. Call with the mutex held.
std::string& given_back(int number, const Fd& copy) {
  using File = std::pair<dev_t, ino_t>;
  // Never destroyed, because a global loop may end after it would be.
  static auto* const all = new std::map<int, std::pair<File, std::string>>;
  struct stat status {};
  ::fstat(copy.get(), &status);
  auto& [file, bytes] = (*all)[number];
  // The number may have been closed since, and given to something else.
  if (const File now{status.st_dev, status.st_ino}; std::exchange(file, now) != now) bytes.clear();
  return bytes;
}

}  // namespace

std::optional<SharedInput> SharedInput::named_by(std::string_view path) {
  if (path == "/dev/stdin") return SharedInput{STDIN_FILENO, ::getpid()};
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    if (!path.starts_with(folder)) continue;
    int number = 0;
    const auto [end, error] = std::from_chars(path.data() + folder.size(), path.end(), number);
    if (error == std::errc{} && end == path.end()) return SharedInput{number, ::getpid()};
  }
  return std::nullopt;
}

// A file can be wound back, which serves the next program too. A pipe or a terminal cannot.
void SharedInput::give_back(const Fd& copy, std::string_view unused) const {
  if (::getpid() != process) return;  // A forked child shares the position, which is the parent's.
  if (unused.empty() || ::lseek(copy.get(), -std::ssize(unused), SEEK_CUR) >= 0) return;
  const std::lock_guard lock{mutex};
  given_back(number, copy).insert(0, unused);
}

std::string SharedInput::take_given_back(const Fd& copy) const {
  const std::lock_guard lock{mutex};
  return std::exchange(given_back(number, copy), {});
}

}  // namespace eventloop::detail
