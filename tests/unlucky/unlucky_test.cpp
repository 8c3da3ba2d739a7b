// Bad luck plays each of its tricks, and none that a kernel may not.

#include "examples/unlucky/unlucky.hpp"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <climits>
#include <csignal>
#include <set>

#include "tests/support/test.hpp"

namespace {

using Kind = unlucky::Trick::Kind;
using Ends = std::array<Fd, 2>;

Ends sockets(int type) {
  std::array<int, 2> ends{};
  EXPECT_EQ(::socketpair(AF_UNIX, type, 0, ends.data()), 0);
  return {Fd{ends[0]}, Fd{ends[1]}};
}

Ends pipe_ends() {
  std::array<int, 2> ends{};
  EXPECT_EQ(::pipe2(ends.data(), O_NONBLOCK), 0);
  return {Fd{ends[0]}, Fd{ends[1]}};
}

ssize_t write_some(const Fd& fd, std::size_t size) {
  return ::write(fd.get(), std::string(size, 'x').data(), size);
}

ssize_t read_some(const Fd& fd) {
  std::array<char, 10'000> buffer{};
  return ::read(fd.get(), buffer.data(), buffer.size());
}

// The kinds of trick that forty seeds play on the scenario.
std::set<Kind> tricks_on(const std::function<void()>& scenario) {
  std::set<Kind> kinds;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    const unlucky::Spell spell{seed, [&](const auto& trick) { kinds.insert(trick.kind); }};
    scenario();
  }
  return kinds;
}

// An epoll set that watches some pipes, all of them readable.
struct ReadyPipes {
  ReadyPipes(std::size_t count, std::uint32_t events) {
    while (pipes.size() < count) {
      Ends& ends = pipes.emplace_back(pipe_ends());
      write_some(ends[1], 1);
      epoll_event watch{.events = events, .data = {.u64 = pipes.size()}};
      ::epoll_ctl(epoll.get(), EPOLL_CTL_ADD, ends[0].get(), &watch);
    }
  }

  std::multiset<std::uint64_t> look() const {
    std::vector<epoll_event> reports(pipes.size());
    reports.resize(std::size_t(::epoll_wait(epoll.get(), reports.data(), int(pipes.size()), 0)));
    std::multiset<std::uint64_t> ready;
    for (const epoll_event report : reports) ready.insert(std::uint64_t{report.data.u64});
    return ready;
  }

  Fd epoll{::epoll_create1(0)};
  std::vector<Ends> pipes;
};

TEST(BadLuck, CutsAStreamAndSaysByHowMuch) {
  std::set<Kind> kinds;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    const Ends ends = sockets(SOCK_STREAM | SOCK_NONBLOCK);
    std::map<int, std::size_t> done;
    const unlucky::Spell spell{seed, [&](const unlucky::Trick& trick) {
                                 kinds.insert(trick.kind);
                                 done[trick.descriptor] = trick.done;
                               }};
    const ssize_t written = write_some(ends[1], 100);
    const ssize_t got = read_some(ends[0]);
    EXPECT_EQ(written, done.try_emplace(ends[1].get(), 100).first->second);
    EXPECT_EQ(got, done.try_emplace(ends[0].get(), written).first->second);
  }
  EXPECT_THAT(kinds, ElementsAre(Kind::ShortRead, Kind::ShortWrite));
}

TEST(BadLuck, CutsAPipeOnlyAboveItsAtomicSize) {
  const auto pass_on = [](std::size_t size) {
    const Ends ends = pipe_ends();
    write_some(ends[1], size);
    read_some(ends[0]);
  };
  EXPECT_THAT(tricks_on([&] { pass_on(PIPE_BUF); }), IsEmpty());
  EXPECT_THAT(tricks_on([&] { pass_on(2 * PIPE_BUF); }),
              ElementsAre(Kind::ShortRead, Kind::ShortWrite));
}

TEST(BadLuck, SparesWhatAKernelNeverCuts) {
  const TempDir dir;
  const auto scenario = [&] {
    for (const int type : {SOCK_DGRAM, SOCK_SEQPACKET}) {
      const Ends ends = sockets(type | SOCK_NONBLOCK);
      EXPECT_EQ(write_some(ends[1], 100), 100);
      EXPECT_EQ(read_some(ends[0]), 100);
    }
    const Ends blocking = sockets(SOCK_STREAM);
    std::array<char, 100> all{};
    EXPECT_EQ(write_some(blocking[1], 100), 100);
    EXPECT_EQ(::recv(blocking[0].get(), all.data(), all.size(), MSG_WAITALL), 100);
    const Fd counter{::eventfd(0, EFD_NONBLOCK)};
    EXPECT_EQ(write_some(counter, 8), 8);
    EXPECT_EQ(read_some(counter), 8);
    const Fd file{::open(dir.path("file").c_str(), O_RDWR | O_CREAT | O_NONBLOCK, 0600)};
    EXPECT_EQ(write_some(file, 9000), 9000);
    ::lseek(file.get(), 0, SEEK_SET);
    EXPECT_EQ(read_some(file), 9000);
  };
  EXPECT_THAT(tricks_on(scenario), IsEmpty());
}

TEST(BadLuck, ReportsADescriptorOnePassLateAtMostAndNeverNothing) {
  const auto scenario = [] {
    const ReadyPipes three{3, EPOLLIN};
    std::multiset<std::uint64_t> seen = three.look();
    EXPECT_THAT(seen, Not(IsEmpty()));
    seen.merge(three.look());
    EXPECT_THAT(seen, testing::IsSupersetOf({1U, 2U, 3U}));
  };
  EXPECT_THAT(tricks_on(scenario), ElementsAre(Kind::Late, Kind::Reordered));
  EXPECT_THAT(tricks_on([] { EXPECT_THAT(ReadyPipes(1, EPOLLIN).look(), SizeIs(1)); }), IsEmpty());
}

TEST(BadLuck, HoldsBackNoReportThatComesOnlyOnce) {
  const auto scenario = [] { EXPECT_THAT(ReadyPipes(3, EPOLLIN | EPOLLET).look(), SizeIs(3)); };
  EXPECT_THAT(tricks_on(scenario), ElementsAre(Kind::Reordered));
}

TEST(BadLuck, InterruptsPollOnlyIfThereIsAHandler) {
  const Fd epoll{::epoll_create1(0)};
  epoll_event report{};
  EXPECT_THAT(tricks_on([&] { ::epoll_wait(epoll.get(), &report, 1, 1); }),
              ElementsAre(Kind::Interrupted));
  const ProcessOutput run = isolated([] {
    std::signal(SIGALRM, SIG_DFL);  // The suite's own guard against a hang.
    std::cout << tricks_on([] { ::poll(nullptr, 0, 1); }).size();
    std::signal(SIGUSR1, [](int) {});
    std::cout << tricks_on([] { ::poll(nullptr, 0, 1); }).size();
  });
  EXPECT_EQ(run.out, "01");
}

TEST(BadLuck, ASeedReplaysExactlyWhateverATimerDoes) {
  const auto play = [](std::uint64_t seed, Duration interval) {
    Log log;
    const auto note = [&](const unlucky::Trick& trick) {
      if (trick.kind != Kind::Interrupted) log.push_back(in_words(trick));
    };
    const unlucky::Spell spell{seed, note};
    EventLoop loop;
    loop.add<IntervalEvent>(interval, [] {})->keep_loop_alive(false);
    for (int i = 0; i < 3; ++i) {
      Ends ends = sockets(SOCK_STREAM);
      write_some(ends[1], 5000);
      loop.add<StreamEvent>(std::move(ends[0]))->on_bytes([&](std::string_view bytes) {
        log.push_back(std::to_string(bytes.size()));
      });
    }
    loop.run();
    return log;
  };
  EXPECT_EQ(play(7, 1h), play(7, 10us));
  EXPECT_NE(play(7, 1h), play(8, 1h));
}

// ---- The tool behind `make unlucky`.

ProcessOutput try_seeds(const Log& program) {
  Command command{{"examples/unlucky/try-seeds", built("examples/unlucky/unlucky.so")}};
  command.argv.insert(command.argv.end(), program.begin(), program.end());
  return run_program(command);
}

TEST(TrySeeds, FindsTheBugThatPlainRunsDoNot) {
  const std::string program = built("examples/tutorial/bug_lucky");
  EXPECT_EQ(run_program(Command{{program}}).out, "ordered: 250 cakes\n");
  const ProcessOutput run = try_seeds({program});
  EXPECT_FALSE(run.status.ok());
  EXPECT_THAT(run.out, AllOf(HasSubstr("-ordered: 250 cakes\n"), HasSubstr(" of 9 bytes\n")));
}

TEST(TrySeeds, DoesNotBlameLuckForWhatVariesAnyway) {
  const ProcessOutput run = try_seeds({"sh", "-c", "echo pid $$; cd /; env true"});
  EXPECT_TRUE(run.status.ok()) << run.out << run.err;
  EXPECT_THAT(run.out, AllOf(HasSubstr("without numbers"),
                             HasSubstr("the same with each seed. Seeds tried: 20")));
}

}  // namespace
