// `tail -F` as a custom Event: it prints a file as it grows, follows it when it is truncated or
// rotated, and waits for it if it is not there yet. A disk file is always "readable", even at its
// end, so the event waits on an inotify descriptor, which the kernel makes readable when something
// in the file's folder changes.
// Usage: tail [FILE]; Ctrl-C ends it.

#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

class Tail : public Event {
 public:
  explicit Tail(std::string path) : path_(std::move(path)) {}

 private:
  Next start() override {
    if (!changes_.is_open()) fail("inotify_init1");
    if (!open()) std::cerr << path_ << ": " << std::strerror(errno) << "; waiting for it\n";
    return Next::again();
  }

  Next tick() override {
    // Take the notices before reading the file, so that a change in between leaves one behind.
    std::array<char, 4096> notices{};
    if (::read(changes_.get(), notices.data(), notices.size()) < 0 && errno != EAGAIN) {
      fail("inotify");
    }
    const bool rotated = was_rotated();  // Ask first, or the old file's last words could be lost.
    if (file_.is_open() && print_more()) return Next::again();
    if ((rotated || !file_.is_open()) && open()) return Next::again();
    // Look now and then anyway: inotify may refuse a folder, and misses what other machines write.
    return Next::when_readable(changes_) | Next::at(loop().now() + 1s);
  }

  // False when there is nothing new. A truncated file may already have grown again, so its size
  // proves nothing. Instead, read the last bytes once more, and see whether they are still there.
  bool print_more() {
    std::string bytes(last_.size() + 65536, '\0');
    const ssize_t count =
        ::pread(file_.get(), bytes.data(), bytes.size(), printed_ - std::ssize(last_));
    if (count < 0) fail(path_);
    bytes.resize(static_cast<std::size_t>(count));
    if (!bytes.starts_with(last_)) {
      begin_again();
      return true;
    }
    const std::string fresh = bytes.substr(last_.size());
    if (!(std::cout << fresh << std::flush)) fail("stdout");
    printed_ += std::ssize(fresh);
    last_ = bytes.substr(bytes.size() - std::min<std::size_t>(bytes.size(), 4096));
    return !fresh.empty();
  }

  // The name leads to another file. While that is empty, its writer may still be using the old one.
  bool was_rotated() const {
    struct stat ours {};
    struct stat named {};
    if (::fstat(file_.get(), &ours) < 0 || ::stat(path_.c_str(), &named) < 0) return false;
    return named.st_size > 0 && (named.st_ino != ours.st_ino || named.st_dev != ours.st_dev);
  }

  // A failure may pass: the file or its folder may yet be made, or be made readable.
  bool open() {
    std::error_code ignored;
    const auto real = std::filesystem::weakly_canonical(std::filesystem::absolute(path_), ignored);
    ::inotify_add_watch(changes_.get(), real.parent_path().c_str(), IN_MODIFY | IN_MOVED_TO);
    Fd opened{::open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
    if (!opened.is_open()) return false;
    file_ = std::move(opened);
    begin_again();
    return true;
  }

  void begin_again() {
    printed_ = 0;
    last_.clear();
  }

  static void fail(const std::string& what) {
    throw std::system_error(errno, std::generic_category(), what);
  }

  std::string path_;
  Fd changes_{::inotify_init1(IN_NONBLOCK | IN_CLOEXEC), "a change in its folder"};
  Fd file_;
  off_t printed_ = 0;  // How many of the file's bytes ...
  std::string last_;   // ... and the last of them.
};

int main(int argc, char** argv) try {
  EventLoop loop;
  loop.add<SignalEvent>(SIGINT, [&] { loop.quit(); });
  loop.add<Tail>(argc > 1 ? argv[1] : "README.md");
  loop.run();
} catch (const std::system_error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
