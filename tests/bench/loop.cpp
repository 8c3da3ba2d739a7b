// The loop itself: timers, passes, descriptors, signals and nesting.

#include <sys/epoll.h>
#include <sys/eventfd.h>

#include <eventloop/eventloop.hpp>

#include "tests/bench/workload.hpp"

namespace {

using namespace bench;
using namespace eventloop;

Size count = 0;

Size timers(Size size) {
  EventLoop loop;
  for (Size i = 0; i < size; ++i) loop.add<TimerEvent>(timer_delay(), [] { ++count; });
  loop.run();
  return count;
}

Size timeouts(Size size) {
  EventLoop loop;
  std::vector<std::shared_ptr<TimerEvent>> all(size);
  for (auto& timer : all) timer = loop.add<TimerEvent>(30s, [] {});
  for (; count < size * restarts_per_timeout; ++count) all[random_below(size)]->restart(30s);
  for (const auto& timer : all) timer->cancel();
  loop.run();
  return count;
}

Size chain(Size size) {
  struct Spin : Event {
    explicit Spin(Size passes) : passes(passes) {}
    Next tick() override { return ++count == passes ? Next::done() : Next::again(); }
    Size passes;
  };
  EventLoop{}.run([size] { add<Spin>(size); });
  return count;
}

Size nap(Size size) {
  std::function<void()> begin = [&] {
    nap_began = Clock::now();
    add<TimerEvent>(nap_length, [&] {
      if (end_nap() < size) begin();
    });
  };
  EventLoop{}.run(begin);
  return samples.size();
}

Size bare_nap(Size size) {
  const timespec length{0, nap_length / 1ns};
  do {
    nap_began = Clock::now();
    ::nanosleep(&length, nullptr);
  } while (end_nap() < size);
  return size;
}

struct Hop : Event {
  Hop(Ring& ring, Size index) : ring(ring), index(index), fd(ring.pairs[index][0]) {}
  Next start() override { return Next::when_readable(fd); }
  Next tick() override {
    if (ring.hop(index)) loop().quit();
    return Next::when_readable(fd);
  }
  Ring& ring;
  Size index;
  Fd fd;
};

Size ring(Size size) {
  static Ring ring{size};
  static EventLoop loop;  // Like the others, it is not taken down on the clock.
  for (Size i = 0; i < size; ++i) loop.add<Hop>(ring, i);
  loop.run();
  return ring.hops;
}

Size bare_ring(Size size) {
  static Ring ring{size};
  const int epoll = ::epoll_create1(0);
  for (Size i = 0; i < size; ++i) {
    epoll_event interest{EPOLLIN, {.u64 = i}};
    ::epoll_ctl(epoll, EPOLL_CTL_ADD, ring.pairs[i][0], &interest);
  }
  for (std::array<epoll_event, 256> ready{};;) {
    const int got = ::epoll_wait(epoll, ready.data(), ready.size(), -1);
    for (Size i = 0; std::cmp_less(i, got); ++i) {
      if (ring.hop(ready[i].data.u64)) return ring.hops;
    }
  }
}

Size watch(Size size) {
  struct Once : Event {
    Next start() override { return Next::when_readable(fd); }
    Next tick() override {
      ++count;
      return Next::done();
    }
    Fd fd{::eventfd(1, 0)};
  };
  EventLoop loop;
  for (Size i = 0; i < size; ++i) loop.add<Once>();
  loop.run();
  return count;
}

Size signals(Size size) {
  EventLoop loop;
  loop.add<SignalEvent>(SIGUSR1, [&] { ++count < size ? void(std::raise(SIGUSR1)) : loop.quit(); })
      ->keep_loop_alive(true);
  std::raise(SIGUSR1);
  loop.run();
  return count;
}

Size bare_signals(Size size) {
  static const int wake_up = ::eventfd(0, 0);
  std::signal(SIGUSR1, [](int) { ::eventfd_write(wake_up, 1); });  // NOLINT(*-signal-handler)
  const int epoll = ::epoll_create1(0);
  epoll_event ready{EPOLLIN, {}};
  ::epoll_ctl(epoll, EPOLL_CTL_ADD, wake_up, &ready);
  for (eventfd_t heard = 0; count < size; count += heard) {
    std::raise(SIGUSR1);
    ::epoll_wait(epoll, &ready, 1, -1);
    ::eventfd_read(wake_up, &heard);
  }
  return count;
}

Size nested(Size size) {
  EventLoop{}.run([size] {
    while (count < size) EventLoop{}.run([] { add<TimerEvent>(0s, [] { ++count; }); });
  });
  return count;
}

const Register ours{"ours",
                    {{"timers", timers},
                     {"timeouts", timeouts},
                     {"chain", chain},
                     {"nap", nap},
                     {"ring", ring},
                     {"watch", watch},
                     {"signals", signals},
                     {"nested", nested}}};
const Register bare{"bare", {{"nap", bare_nap}, {"ring", bare_ring}, {"signals", bare_signals}}};

}  // namespace
