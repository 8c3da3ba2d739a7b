// System calls that are interrupted, or do only part of what was asked. The linker's --wrap sends
// the library's calls to the __wrap_ functions here, and __real_ reaches the system.

#include <poll.h>
#include <sys/epoll.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include <random>

#include <eventloop/daemon/daemon.hpp>

#include "tests/soak/soak.hpp"
#include "tests/support/server.hpp"

namespace {

bool is_meddling = false;
long times_meddled = 0;
std::minstd_rand dice{1};

bool interrupt() {
  if (!is_meddling || dice() % 3 != 0) return false;
  ++times_meddled;
  errno = EINTR;
  return true;
}

// A pipe never splits a few bytes.
std::size_t shorten(std::size_t size) {
  return is_meddling && size > 16 ? 1 + dice() % size : size;
}

}  // namespace

// NOLINTBEGIN(*-reserved-identifier,*-macro-parentheses)
#define WRAP(Returns, name, parameters, arguments) \
  extern "C" decltype(name) __real_##name;         \
  extern "C" Returns __wrap_##name parameters { return interrupt() ? -1 : __real_##name arguments; }

WRAP(ssize_t, read, (int fd, void* to, size_t size), (fd, to, shorten(size)))
WRAP(ssize_t, write, (int fd, const void* from, size_t size), (fd, from, shorten(size)))
WRAP(ssize_t, recv, (int fd, void* to, size_t size, int flags), (fd, to, shorten(size), flags))
WRAP(ssize_t, send, (int fd, const void* from, size_t size, int flags),
     (fd, from, shorten(size), flags))
WRAP(ssize_t, preadv2, (int fd, const iovec* to, int count, off_t at, int flags),
     (fd, std::array{iovec{to->iov_base, shorten(to->iov_len)}}.data(), count, at, flags))
WRAP(int, poll, (pollfd * fds, nfds_t count, int timeout), (fds, count, timeout))
WRAP(int, epoll_wait, (int fd, epoll_event* to, int count, int timeout), (fd, to, count, timeout))
WRAP(int, waitid, (idtype_t kind, id_t id, siginfo_t* to, int options), (kind, id, to, options))
// NOLINTEND(*-reserved-identifier,*-macro-parentheses)

namespace {

class Interrupted : public Soak {
 protected:
  Interrupted() {
    is_meddling = true;
    times_meddled = 0;
  }
  ~Interrupted() override {
    is_meddling = false;
    EXPECT_GT(times_meddled, 100);
  }

  const std::string bytes = random_bytes(300'000);
  TempDir dir;
};

TEST_F(Interrupted, FilesTimersAndChildrenLoseNothing) {
  const std::string path = dir.write("file", bytes);
  int done = 0;
  for (int round = 0; round < 200; ++round) {
    EventLoop loop;
    loop.add<TimerEvent>(
        2ms, [&, due = loop.now() + 2ms] { done += static_cast<int>(loop.now() >= due); });
    loop.add<ReadFileEvent>(path, [&](const auto& text) { done += text.value() == bytes; });
    loop.add<ReadFileEvent>("/proc/version", [&](const auto& text) {
      done += text.value() == content_of("/proc/version");
    });
    loop.add<ProcessEvent>(Command{.argv = {"cat"}, .input = bytes},
                           [&](const auto& cat) { done += cat.value().out == bytes; });
    loop.add<ProcessEvent>(Command{{"no-such-tool"}}, [&](const auto& child) { done += !child; });
    loop.add<ProcessEvent>(
        Fork{[] { throw std::runtime_error(std::string(99, 'x')); }},
        [&](const auto& child) { done += child.value().status.exception_text.size() == 99; });
    loop.run();
  }
  EXPECT_EQ(done, 200 * 6);
}

TEST_F(Interrupted, ForwardedLinesAndTheLogStayWhole) {
  struct Logger : Daemon {
    void execute() override {
      for (int i = 0; i < 1000; ++i) log("a whole entry");
      start_workers({{{"w", shell("yes a whole line | head -n 100000")}}},
                    [this](const auto&) { shutdown(); });
    }
  };
  const ProcessOutput output =
      isolated([&] { Logger{}.set_loop_interval(1h).set_log_file(dir.path("log")).run(); });
  EXPECT_THAT(lines_of(output.out), AllOf(SizeIs(100'000), Each("[w] a whole line")));
  EXPECT_THAT(lines_of(content_of(dir.path("log"))),
              AllOf(SizeIs(1000), Each(testing::EndsWith(": a whole entry"))));
}

TEST_F(Interrupted, JobsComeBackExactly) {
  const Server server;
  EventLoop loop;
  const auto client = loop.add<beanstalk::Client>(server.address());
  int done = 0;
  for (std::size_t size = 0; size < 60'000; size += 100) {
    client->queue(bytes.substr(0, size));
    client->assign([&, size](Result<beanstalk::Job> job) {
      done += static_cast<int>(job.value().body == bytes.substr(0, size));
      client->finish(job.value().id);
    });
  }
  loop.run();
  EXPECT_EQ(done, 600);
}

}  // namespace
