// The workloads on libev, for `make bench-peers`.

#include <ev.h>

#include "tests/bench/workload.hpp"

namespace {

using namespace bench;
using Loop = struct ev_loop;

Loop* const loop = ev_default_loop(EVBACKEND_EPOLL);
Size count = 0;
Size wanted = 0;

ev_timer* start_timer(Clock::duration delay, void (*callback)(Loop*, ev_timer*, int)) {
  auto* const timer = new ev_timer;
  ev_timer_init(timer, callback, seconds(delay), 0);
  ev_timer_start(loop, timer);
  return timer;
}

void fired(Loop* /*loop*/, ev_timer* timer, int /*events*/) {
  ++count;
  delete timer;
}

Size run() {
  ev_run(loop, 0);
  return count;
}

Size timers(Size size) {
  for (Size i = 0; i < size; ++i) start_timer(timer_delay(), fired);
  return run();
}

Size timeouts(Size size) {
  std::vector<ev_timer*> all(size);
  for (auto& timer : all) timer = start_timer(30s, fired);
  for (; count < size * restarts_per_timeout; ++count) {
    ev_timer* const timer = all[random_below(size)];
    timer->repeat = 30;
    ev_timer_again(loop, timer);
  }
  for (ev_timer* timer : all) {
    ev_timer_stop(loop, timer);
    delete timer;
  }
  return run();
}

void spin(Loop* /*loop*/, ev_idle* self, int /*events*/) {
  if (++count == wanted) ev_idle_stop(loop, self);
}

Size chain(Size size) {
  wanted = size;
  ev_idle idle;
  ev_idle_init(&idle, spin);
  ev_idle_start(loop, &idle);
  return run();
}

void begin_nap() {
  ev_now_update(loop);
  nap_began = Clock::now();
  start_timer(nap_length, [](Loop*, ev_timer* timer, int) {
    count = end_nap();
    delete timer;
    if (count < wanted) begin_nap();
  });
}

Size nap(Size size) {
  wanted = size;
  begin_nap();
  return run();
}

Size ring(Size size) {
  static Ring ring{size};
  static std::vector<ev_io> watchers(size);
  const auto readable = +[](Loop*, ev_io* io, int) {
    if (ring.hop(static_cast<Size>(io - watchers.data()))) ev_break(loop, EVBREAK_ALL);
  };
  for (Size i = 0; i < size; ++i) {
    ev_io_init(&watchers[i], readable, ring.pairs[i][0], EV_READ);
    ev_io_start(loop, &watchers[i]);
  }
  run();
  return ring.hops;
}

const Register libev{
    "libev",
    {{"timers", timers}, {"timeouts", timeouts}, {"chain", chain}, {"nap", nap}, {"ring", ring}}};

}  // namespace

int main(int argc, char** argv) { return argc == 5 ? run_one(argv + 2) : 2; }
