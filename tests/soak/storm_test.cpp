// A minute of everything at once.

#include <iostream>
#include <iterator>
#include <random>
#include <sstream>

#include "tests/soak/soak.hpp"

namespace {

TEST_F(Soak, WorkersAreKilledBesideTimersReadsAndAStormOfSignals) {
  const TempDir dir;
  const std::string content = random_bytes(200'000);
  const std::string path = dir.write("file", content);
  std::mt19937 random{1};
  std::map<std::string, long> done;
  EventLoop loop;

  const Fork storm{[us = ::getpid()] {
    while (::kill(us, SIGUSR1) == 0) std::this_thread::sleep_for(50us);
  }};
  loop.add<SignalEvent>(SIGUSR1, [&] { ++done["signals"]; });
  const auto supervisor = loop.add<SupervisorEvent>(SupervisorOptions{
      .workers = {{"storm", storm, Restart::always(0s)},
                  {"talker", shell("while echo hello; do sleep 0.01; done"), Restart::always(0s)},
                  {"wrapper", shell("sleep 1000 & wait"), Restart::always(1ms)},
                  {"thrower", Fork{[] { throw std::runtime_error("oops"); }},
                   Restart::always(20ms)}},
      .output = Output::Keep,
      .on_exit = [&](const WorkerExit& exit) {
        done["kills"] += static_cast<long>(exit.status.signal == SIGKILL);
      }});

  const auto meddle = loop.add<IntervalEvent>(10ms, [&] {
    std::istringstream list{content_of("/proc/thread-self/children")};
    const std::vector<pid_t> children{std::istream_iterator<pid_t>{list}, {}};
    if (!children.empty()) ::kill(children[random() % children.size()], SIGKILL);
    for (const std::string& line : lines_of(supervisor->read())) EXPECT_EQ(line, "[talker] hello");
    supervisor->read_error();

    for (int i = 0; i < 50; ++i) {
      const Duration delay = random() % 100 * 1ms;
      const auto timer = add<TimerEvent>(delay, [&, due = loop.now() + delay] {
        EXPECT_GE(loop.now(), due);
        ++done["timers"];
      });
      if (i % 3 == 0) timer->restart(delay + 10ms);
      if (i % 5 == 0) timer->cancel();
    }
    add<ReadFileEvent>(path, [&](Result<std::string> text) {
      EXPECT_TRUE(text.value() == content);
      ++done["reads"];
    });
  });

  // The least in a while is what is held for good, and not just passing through.
  const auto least_allocated_in = [&](Duration time) {
    std::size_t least = SIZE_MAX;
    for (const TimePoint end = loop.now() + time; loop.now() < end; loop.step()) {
      least = std::min(least, allocated_bytes());
    }
    return least;
  };
  least_allocated_in(5s);
  const std::size_t early = least_allocated_in(5s);
  least_allocated_in(45s);
  const std::size_t late = least_allocated_in(5s);
  meddle->cancel();
  supervisor->stop();
  loop.run();

  std::cout << testing::PrintToString(done) << "; heap " << early << ", then " << late
            << " bytes\n";
  EXPECT_LT(late, early + 50'000);
  EXPECT_THAT(done, AllOf(SizeIs(4), Each(testing::Pair(testing::_, testing::Gt(100)))));
}

}  // namespace
