// Stages 1 and 2: taking turns, and ending.

#include "check.hpp"

namespace {

Script counting_to(int last, const std::string& name) {
  return {.tick = [last, name, count = 0](Event&) mutable {
    note(name + ' ' + std::to_string(++count));
    return count >= last ? Next::done() : Next::again();
  }};
}

void starts_and_ticks() {
  EventLoop loop;
  Script script = counting_to(3, "tick");
  script.start = noting("start", Next::again());
  loop.add<Actor>(script);
  note("add() returned");
  loop.run();
  note("run() returned");
}

void is_one_of_ours() {
  EventLoop loop;
  const auto look = [&](Event& self) {
    note_whether("active", self.active());
    note_whether("Running", self.current_stage() == Event::Stage::Running);
    note_whether("knows its loop", &static_cast<Actor&>(self).loop() == &loop);
    return Next::done();
  };
  loop.add<Actor>(Script{.start = look, .tick = look});
  loop.run();
}

void take_turns() {
  EventLoop loop;
  loop.add<Actor>(counting_to(2, "a"));
  loop.add<Actor>(counting_to(1, "b"));
  loop.add<Actor>(counting_to(2, "c"));
  loop.run();
}

void all_have_a_turn() {
  EventLoop loop;
  for (const char* name : {"a", "b", "c"}) loop.add<Actor>(counting_to(1, name));
  note_step(loop);
}

void latecomers_wait() {
  EventLoop loop;
  loop.add<Actor>(counting_to(2, "a"));
  loop.add<Actor>(Script{.tick = [&](Event&) {
    note("b adds c");
    loop.add<Actor>(counting_to(1, "c"));
    return Next::done();
  }});
  note_step(loop);
  note_step(loop);
}

void woken_twice() {
  EventLoop loop;
  const auto event = loop.add<Actor>(counting_to(9, "tick"));
  event->wake();
  event->wake();
  note_step(loop);
}

void finishes_each_at_once() {
  EventLoop loop;
  loop.add<Actor>(noisy("a"));
  loop.add<Actor>(noisy("b"));
  loop.run();
}

void is_over() {
  EventLoop loop;
  std::shared_ptr<Actor> event;
  event = loop.add<Actor>(Script{
      .trigger = [&] { note_whether("active in trigger()", event->active()); },
      .cleanup = [&] { note_whether("has its loop in cleanup()", &event->loop() == &loop); }});
  loop.run();
  note_whether("Removed", event->current_stage() == Event::Stage::Removed);
  note_exception([&] { event->loop(); });
}

void lives_through_cleanup() {
  struct Mortal : Actor {
    Mortal() : Actor(Script{.cleanup = [] { note("cleanup"); }}) {}
    ~Mortal() override { note("destroyed"); }
  };
  EventLoop loop;
  loop.add<Mortal>();
  loop.run();
  note("run() returned");
}

void is_left_in_a_loop() {
  Script script = noisy("a");
  script.tick = answering(Next::again());
  std::shared_ptr<Event> event;
  {
    EventLoop loop;
    event = loop.add<Actor>(script);
    loop.step(0s);
  }
  note_whether("active", event->active());
}

void narrates() {
  note_trace([] {
    EventLoop loop;
    loop.add<Actor>();
    loop.run();
  });
}

}  // namespace

Checks queue_checks() {
  return {{"add() calls start() and nothing else. run() ticks the event until it is done.",
           {"start", "add() returned", "tick 1", "tick 2", "tick 3", "run() returned"},
           starts_and_ticks},
          {"In start() and in tick() an event is active, Running, and knows its loop. done() from "
           "start() counts as again().",
           {"active: yes", "Running: yes", "knows its loop: yes", "active: yes", "Running: yes",
            "knows its loop: yes"},
           is_one_of_ours},
          {"The queue is first in, first out.", {"a 1", "b 1", "c 1", "a 2", "c 2"}, take_turns},
          {"A pass ticks every event that was ready when it began, though the queue shrinks.",
           {"pass", "a 1", "b 1", "c 1"},
           all_have_a_turn},
          {"What becomes ready during a pass waits for the next.",
           {"pass", "a 1", "b adds c", "pass", "a 2", "c 1"},
           latecomers_wait},
          {"An event is in the queue once, however often it is woken.",
           {"pass", "tick 1"},
           woken_twice}};
}

Checks ending_checks() {
  return {
      {"An event that is done gets trigger() and then cleanup(), before the next has its turn.",
       {"tick a", "trigger a", "cleanup a", "tick b", "trigger b", "cleanup b"},
       finishes_each_at_once},
      {"An event is no longer active in trigger(). After cleanup() it is Removed, and in no loop.",
       {"active in trigger(): no", "has its loop in cleanup(): yes", "Removed: yes",
        "caught: this event is in no loop"},
       is_over},
      {"The loop keeps an event in being until the end of cleanup(), and then lets go.",
       {"cleanup", "destroyed", "run() returned"},
       lives_through_cleanup},
      {"remove() also ends an event that was never done: cleanup(), but no trigger().",
       {"cleanup a", "active: no"},
       is_left_in_a_loop},
      {"The `if (trace_)` lines stay, so that the trace and the timeline work on your loop.",
       {"added", "tick", "ticked", "trigger", "cleanup"},
       narrates}};
}
