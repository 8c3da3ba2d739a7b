// Stages 5 and 6: waiting on descriptors, and leaving the list with the kernel.

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "check.hpp"
#include "kernel.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer's own function.
extern "C" std::size_t __sanitizer_get_current_allocated_bytes();

namespace {

// Two connected sockets. Ours is always writable, and is readable once they have sent something.
struct Line {
  Line() {
    std::array<int, 2> ends{};
    ::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
    ours = Fd{ends[0]};
    theirs = Fd{ends[1]};
  }

  void they_send() const { ::send(theirs.get(), "x", 1, 0); }

  Fd ours;
  Fd theirs;
};

// Notes its name at each tick, and goes on waiting.
Script reading(Fd& fd, const std::string& name = "tick") {
  return {.start = answering(Next::when_readable(fd)),
          .tick = noting(name, Next::when_readable(fd))};
}

void note_whether_it_sleeps(EventLoop& loop) {
  const TimePoint began = loop.now();
  loop.step(20ms);
  note_whether("it slept", loop.now() - began >= 20ms);
}

void wakes_the_right_one() {
  Line a;
  Line b;
  EventLoop loop;
  loop.add<Actor>(reading(a.ours, "a"));
  loop.add<Actor>(reading(b.ours, "b"));
  note_step(loop);
  b.they_send();
  note_step(loop);
  note_step(loop);
}

void sleeps_until_it_is_ready() {
  EventLoop loop;
  loop.add<Actor>(Script{.start = answering(Next::at(loop.now() + 10ms))});
  loop.run();  // The poller's own timer has now rung.
  Fd later{::timerfd_create(CLOCK_MONOTONIC, 0)};
  const itimerspec in_20_ms{.it_interval = {}, .it_value = {0, 20'000'000}};
  ::timerfd_settime(later.get(), 0, &in_20_ms, nullptr);
  loop.add<Actor>(Script{.start = answering(Next::when_readable(later))});
  note_passes("readable in 20 ms", loop);
}

void whichever_is_first() {
  Line line;
  EventLoop loop;
  loop.add<Actor>(
      Script{.start = answering(Next::when_readable(line.ours) | Next::at(loop.now() + 10ms))});
  note_passes("readable | at(time)", loop);
  loop.add<Actor>(
      Script{.start = answering(Next::when_writable(line.ours) | Next::when_readable(line.ours))});
  note_passes("writable | readable", loop);
}

void hangs_up() {
  std::array<int, 2> ends{};
  if (::pipe(ends.data()) != 0) throw detail::errno_error("pipe");
  Fd read_end{ends[0]};
  ::close(ends[1]);
  EventLoop loop;
  loop.add<Actor>(reading(read_end));
  note_step(loop);
}

void changes_its_mind() {
  Line first;
  Line second;
  EventLoop loop;
  loop.add<Actor>(
      Script{.start = answering(Next::when_writable(first.ours) | Next::when_writable(second.ours)),
             .tick = noting("tick", Next::when_readable(second.ours))});
  note_step(loop);
  note_whether_it_sleeps(loop);
  second.they_send();
  note_step(loop);
}

void stops_waiting(const Next& second_answer) {
  Line line;
  line.they_send();
  EventLoop loop;
  loop.add<Actor>(Script{.start = answering(Next::when_readable(line.ours)),
                         .tick = noting("tick", second_answer)});
  note_step(loop);
  note_step(loop);
}

void hands_its_descriptor_on(const Next& second_answer) {
  Line line;
  Line other;
  line.they_send();
  EventLoop loop;
  const Answer hand_on = [&](Event&) {
    loop.add<Actor>(reading(line.ours, "the new owner"));
    return second_answer | Next::when_readable(other.ours);
  };
  loop.add<Actor>(Script{.start = answering(Next::when_readable(line.ours)), .tick = hand_on});
  note_step(loop);
  note_step(loop);
}

void many_come_and_go() {
  Line line;
  EventLoop loop;
  std::size_t after_the_first = 0;
  for (int i = 0; i < 500; ++i) {
    loop.add<Actor>(Script{.start = answering(Next::when_writable(line.ours))});
    loop.step(0s);
    if (i == 0) after_the_first = __sanitizer_get_current_allocated_bytes();
  }
  note_whether("memory grew", __sanitizer_get_current_allocated_bytes() > after_the_first + 5000);
}

void quiet_ones_cost_nothing() {
  std::array<Line, 50> lines;
  EventLoop loop;
  for (Line& line : lines) loop.add<Actor>(reading(line.ours));
  lines[7].they_send();
  kernel.descriptors_handed_over = 0;
  note_step(loop);
  note_step(loop);
  note("descriptors handed to the kernel", kernel.descriptors_handed_over);
}

void many_at_once() {
  std::array<Line, 200> lines;
  EventLoop loop;
  long ticks = 0;
  for (Line& line : lines) {
    loop.add<Actor>(
        Script{.start = answering(Next::when_writable(line.ours)), .trigger = [&] { ++ticks; }});
  }
  loop.step();
  note("ticks", ticks);
}

void is_always_ready() {
  Fd null{::open("/dev/null", O_RDONLY)};
  EventLoop loop;
  loop.add<Actor>(reading(null));
  note_step(loop);
  note_step(loop);
}

void is_no_descriptor() {
  Fd bogus{999};
  EventLoop loop;
  const Answer wait_on_it = [&](Event&) { return Next::when_readable(bogus); };
  loop.add<Actor>(Script{.tick = wait_on_it});
  note_exception([&] { loop.step(0s); });
}

void is_closed_while_a_copy_is_open() {
  Line line;
  const Fd copy{::dup(line.ours.get())};
  EventLoop loop;
  loop.add<Actor>(reading(line.ours));
  line.they_send();
  line.ours.close();
  note_whether_it_sleeps(loop);
}

void is_closed_by_a_child() {
  Line line;
  EventLoop loop;
  loop.add<Actor>(reading(line.ours));
  const pid_t child = ::fork();
  if (child == 0) {
    line.ours.close();
    ::_exit(0);
  }
  ::waitpid(child, nullptr, 0);
  line.they_send();
  note_step(loop);
}

}  // namespace

Checks descriptor_checks() {
  return {{"An event is ticked in each pass in which its descriptor is ready, and in no other.",
           {"pass", "pass", "b", "pass", "b"},
           wakes_the_right_one},
          {"With no deadline, the loop sleeps until a descriptor is ready.",
           {"passes for readable in 20 ms: 1"},
           sleeps_until_it_is_ready},
          {"Waits combine: a descriptor or a deadline, writable or readable.",
           {"passes for readable | at(time): 1", "passes for writable | readable: 1"},
           whichever_is_first},
          {"A pipe whose other end has closed is ready, though it reports POLLHUP and not POLLIN.",
           {"pass", "tick"},
           hangs_up},
          {"Each answer replaces the one before: other descriptors, and other directions.",
           {"pass", "tick", "it slept: yes", "pass", "tick"},
           changes_its_mind},
          {"An answer with no descriptor ends the watch.",
           {"pass", "tick", "pass"},
           [] { stops_waiting(Next::when_woken()); }},
          {"An event that is done leaves no pointer in the poller.",
           {"pass", "tick", "pass"},
           [] { stops_waiting(Next::done()); }},
          {"The poller keeps nothing for an event that has gone, not even its set of numbers.",
           {"memory grew: no"},
           many_come_and_go},
          {"A number that an event once waited on may be another's by its next answer.",
           {"pass", "pass", "the new owner"},
           [] { hands_its_descriptor_on(Next::when_woken()); }},
          {"A number that an event once waited on may be another's by the time that it is removed.",
           {"pass", "pass", "the new owner"},
           [] { hands_its_descriptor_on(Next::done()); }}};
}

Checks epoll_checks() {
  return {{"The kernel keeps the list. While the answers stay the same, it is told nothing.",
           {"pass", "tick", "pass", "tick", "descriptors handed to the kernel: 0"},
           quiet_ones_cost_nothing},
          {"One pass hears of every descriptor that is ready.", {"ticks: 200"}, many_at_once},
          {"What epoll refuses with EPERM, such as /dev/null or a disk file, is always ready.",
           {"pass", "tick", "pass", "tick"},
           is_always_ready},
          {"Any other refusal is an error.", {"caught: epoll_ctl"}, is_no_descriptor},
          {"A closed descriptor is off the kernel's list, even if a copy of it is still open.",
           {"it slept: yes"},
           is_closed_while_a_copy_is_open},
          {"A forked child that closes its copy leaves our list alone.",
           {"pass", "tick"},
           is_closed_by_a_child}};
}
