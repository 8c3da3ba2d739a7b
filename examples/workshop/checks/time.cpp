// Stages 3 and 4: deadlines, and sleeping until them.

#include <unistd.h>

#include <csignal>
#include <thread>

#include "check.hpp"

namespace {

// Notes its name when it is ticked.
Script due_at(TimePoint deadline, const std::string& name) {
  return {.start = answering(Next::at(deadline)), .tick = noting(name)};
}

void waits_for_its_deadline() {
  EventLoop loop;
  const TimePoint deadline = loop.now() + 20ms;
  loop.add<Actor>(Script{.start = answering(Next::at(deadline)), .tick = [&](Event&) {
                           note_whether("its time has come", loop.now() >= deadline);
                           return Next::done();
                         }});
  loop.run();
}

void waits_to_be_woken() {
  EventLoop loop;
  const auto event = loop.add<Actor>(
      Script{.start = answering(Next::when_woken()), .tick = noting("tick", Next::when_woken())});
  note_whether("Waiting", event->current_stage() == Event::Stage::Waiting);
  note_step(loop);
  event->wake();
  note_step(loop);
  note_step(loop);
}

void soonest_first() {
  EventLoop loop;
  const TimePoint now = loop.now();
  loop.add<Actor>(due_at(now - 1ms, "third"));
  loop.add<Actor>(due_at(now + 1h, "not for an hour"));
  loop.add<Actor>(due_at(now - 3ms, "first"));
  loop.add<Actor>(due_at(now - 2ms, "second"));
  note_step(loop);
}

void is_due_this_instant() {
  EventLoop loop{Time::Virtual};  // Its clock stands still.
  loop.add<Actor>(due_at(loop.now(), "tick"));
  note_step(loop);
}

// The first to be added is the last to name its deadline.
void ties() {
  EventLoop loop;
  const TimePoint deadline = loop.now();
  const Answer join_the_others = [&, ticks = 0](Event&) mutable {
    if (++ticks == 1) {
      loop.add<Actor>(due_at(deadline, "b"));
      loop.add<Actor>(due_at(deadline, "c"));
      return Next::at(deadline);
    }
    note("a");
    return Next::done();
  };
  loop.add<Actor>(Script{.tick = join_the_others});
  loop.step(0s);
  note_step(loop);
}

// Its tick comes early, and the pass that would find the old deadline due comes after that.
void replaces_its_deadline(const Next& second_answer) {
  EventLoop loop;
  const TimePoint deadline = loop.now() + 30ms;
  loop.add<Actor>(
          Script{.start = answering(Next::at(deadline)), .tick = noting("tick", second_answer)})
      ->wake();
  note_step(loop);
  std::this_thread::sleep_until(deadline);
  note_step(loop);
}

void gives_the_same_deadline_again() {
  EventLoop loop;
  const Next same = Next::at(loop.now());
  loop.add<Actor>(Script{.start = answering(same), .tick = noting("tick", same)});
  note_step(loop);
  note_step(loop);
}

void wakes_itself() {
  EventLoop loop;
  const auto event = loop.add<Actor>(Script{.tick = [](Event& self) {
    note("tick");
    self.wake();
    return Next::when_woken();
  }});
  note_step(loop);
  event->wake();
  note_step(loop);
}

void one_pass_each() {
  for (const auto delay : {400us, 1500us, 30000us}) {
    EventLoop loop;
    loop.add<Actor>(Script{.start = answering(Next::at(loop.now() + delay))});
    note_passes(std::to_string(delay.count()) + " us", loop);
  }
}

void sleeps_twice() {
  EventLoop loop;
  for (const char* name : {"the first", "the second"}) {
    loop.add<Actor>(Script{.start = answering(Next::at(loop.now() + 10ms))});
    note_passes(name, loop);
  }
}

void has_work_to_do() {
  EventLoop loop;
  loop.add<Actor>(due_at(loop.now() + 1h, "not for an hour"));
  loop.add<Actor>(Script{.tick = noting("ready")});
  loop.step();
  loop.add<Actor>(due_at(TimePoint{}, "overdue"));
  loop.step();
}

void has_a_limit() {
  EventLoop loop;
  loop.add<Actor>(due_at(loop.now() + 1h, "not for an hour"));
  const TimePoint began = loop.now();
  loop.step(20ms);
  note_whether("it slept for 20 ms", loop.now() - began >= 20ms);
}

void is_stuck() {
  EventLoop loop;
  loop.add<Actor>(Script{.tick = answering(Next::when_woken())});
  note_exception([&] { loop.run(); });
}

void is_interrupted() {
  EventLoop loop;
  loop.add<Actor>(due_at(loop.now() + 30ms, "tick"));
  std::signal(SIGUSR1, [](int) {});
  std::thread other{[sleeper = ::pthread_self()] {
    std::this_thread::sleep_for(10ms);
    ::pthread_kill(sleeper, SIGUSR1);
  }};
  note_exception([&] { loop.run(); });
  other.join();
}

void jumps() {
  EventLoop loop{Time::Virtual};
  loop.add<Actor>(due_at(loop.now() + 24h, "tick"));
  loop.run();
  note("hours", loop.now().time_since_epoch() / 1h);
  loop.add<Actor>();
  const TimePoint before = loop.now();
  loop.run();
  note("ms for again()", (loop.now() - before) / 1ms);
}

}  // namespace

Checks deadline_checks() {
  return {
      {"An event that answers at(time) is not ticked before that time.",
       {"its time has come: yes"},
       waits_for_its_deadline},
      {"An event that answers when_woken() is Waiting, and is ticked only after wake().",
       {"Waiting: yes", "pass", "pass", "tick", "pass"},
       waits_to_be_woken},
      {"One pass wakes all whose deadlines have come, soonest first.",
       {"pass", "first", "second", "third"},
       soonest_first},
      {"A deadline that is exactly now() has come.", {"pass", "tick"}, is_due_this_instant},
      {"Events with the same deadline go in the order that they were added to the loop.",
       {"pass", "a", "b", "c"},
       ties},
      {"Each answer replaces the one before, so the old deadline is forgotten.",
       {"pass", "tick", "pass"},
       [] { replaces_its_deadline(Next::when_woken()); }},
      {"An event that is done before its deadline leaves no pointer in the timer queue.",
       {"pass", "tick", "pass"},
       [] { replaces_its_deadline(Next::done()); }},
      {"An event may answer with the very deadline that it was just woken for.",
       {"pass", "tick", "pass", "tick"},
       gives_the_same_deadline_again},
      {"An event that wakes itself in its tick is Ready, and its answer must not make it Waiting.",
       {"pass", "tick", "pass", "tick"},
       wakes_itself}};
}

Checks sleep_checks() {
  return {
      {"The loop sleeps until the deadline, so a timer takes one pass however odd its delay.",
       {"passes for 400 us: 1", "passes for 1500 us: 1", "passes for 30000 us: 1"},
       one_pass_each},
      {"A deadline that has passed does not cut the next sleep short.",
       {"passes for the first: 1", "passes for the second: 1"},
       sleeps_twice},
      {"The loop does not sleep while an event is ready, or a deadline has passed.",
       {"ready", "overdue"},
       has_work_to_do},
      {"step(20ms) sleeps for that long, and no longer.", {"it slept for 20 ms: yes"}, has_a_limit},
      {"When nothing could end the sleep, the loop throws instead.",
       {"caught: the loop would sleep for ever"},
       is_stuck},
      {"A signal ends the sleep with EINTR, which is no error.",
       {"tick", "no exception"},
       is_interrupted},
      {"On virtual time the clock jumps to each deadline, and again() takes 1 ms.",
       {"tick", "hours: 24", "ms for again(): 1"},
       jumps}};
}
