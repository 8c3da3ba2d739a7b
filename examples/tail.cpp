// `tail -f` as a custom Event. A disk file is always "readable", even at its end, so the event
// waits on an inotify descriptor, which the kernel makes readable when the file changes. Usage:
// tail [FILE]; Ctrl-C ends it.

#include <fcntl.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;

class Tail : public Event {
 public:
  explicit Tail(std::string path) : path_(std::move(path)) {}

 private:
  Next start() override {
    file_ = Fd{::open(path_.c_str(), O_RDONLY | O_CLOEXEC)};
    if (!file_.is_open() || ::inotify_add_watch(changes_.get(), path_.c_str(), IN_MODIFY) < 0) {
      fail();
    }
    return Next::again();
  }

  Next tick() override {
    std::array<char, 4096> buffer{};
    // Take the notices before reading the file, so that a change in between leaves one behind.
    if (::read(changes_.get(), buffer.data(), buffer.size()) < 0 && errno != EAGAIN) fail();
    const ssize_t count = ::read(file_.get(), buffer.data(), buffer.size());
    if (count < 0) fail();
    std::cout.write(buffer.data(), count).flush();
    return count > 0 ? Next::again() : Next::when_readable(changes_);
  }

  void fail() const { throw std::system_error(errno, std::generic_category(), path_); }

  std::string path_;
  Fd changes_{::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
  Fd file_;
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
