// What the workshop's checks are made of. A check is a rule, a small program that notes what
// happens, and the notes that a loop which keeps the rule would give.
//
//   {"A done event is ticked no more.", {"tick"}, [] {
//     EventLoop loop;
//     loop.add<Actor>(Script{.tick = noting("tick")});
//     loop.run();
//   }}
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <eventloop/core/event_loop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

using Notes = std::vector<std::string>;

struct Check {
  const char* rule;
  Notes expected;
  void (*program)();
};

using Checks = std::vector<Check>;

Checks queue_checks();
Checks ending_checks();
Checks deadline_checks();
Checks sleep_checks();
Checks wait_checks();
Checks descriptor_checks();
Checks epoll_checks();
Checks cancel_checks();
Checks exception_checks();
Checks background_checks();

inline constexpr int notes_descriptor = 900;  // main.cpp puts a file here, and reads it afterwards.

void note(const std::string& what);
void note(const std::string& name, long count);              // "passes: 1"
void note_whether(const std::string& name, bool fact);       // "active: yes"
void note_passes(const std::string& name, EventLoop& loop);  // Steps it to its end, and counts.
void note_step(EventLoop& loop);  // "pass", and then one that does not sleep.
void note_exception(const std::function<void()>& action);

void note_epoll_wait();  // "epoll_wait", if that is what the poller sleeps in.

// The trace of a program, as the first word of each step.
void note_trace(const std::function<void()>& program);

// An event whose four steps are given in place.
using Answer = std::function<Next(Event&)>;

struct Script {
  Answer start = [](Event&) { return Next::again(); };
  Answer tick = [](Event&) { return Next::done(); };
  std::function<void()> trigger = [] {};
  std::function<void()> cleanup = [] {};
};

class Actor : public Event {
 public:
  explicit Actor(Script script = {}) : script_(std::move(script)) {}

  using Event::loop;

 private:
  Next start() override { return script_.start(*this); }
  Next tick() override { return script_.tick(*this); }
  void trigger() override { script_.trigger(); }
  void cleanup() noexcept override { script_.cleanup(); }

  Script script_;
};

Answer answering(const Next& next);
Answer noting(const std::string& what, const Next& next = Next::done());

// Waits as `first` says, and notes "tick NAME", "trigger NAME" and "cleanup NAME".
Script noisy(const std::string& name, const Next& first = Next::again());
