// Stages 7 to 9: the other ways for an event, or a run, to end.

#include <sys/eventfd.h>

#include "check.hpp"

namespace {

// Like noisy(), but its tick does this first, and then gives this answer.
Script doing(const std::string& name, const std::function<void(Event&)>& action, const Next& next) {
  Script script = noisy(name);
  script.tick = [=](Event& self) {
    note("tick " + name);
    action(self);
    return next;
  };
  return script;
}

void cancel_it(Event& event) { event.cancel(); }
void wake_it(Event& event) { event.wake(); }
void burn_the_toast() { throw std::runtime_error("burnt toast"); }

void is_cancelled() {
  EventLoop loop;
  const auto event = loop.add<Actor>(noisy("a", Next::at(loop.now() + 1h)));
  event->cancel();
  note_whether("active", event->active());
  note_step(loop);
}

void is_cancelled_in_the_queue() {
  EventLoop loop;
  std::shared_ptr<Event> b;
  loop.add<Actor>(Script{.trigger = [&] { b->cancel(); }});
  b = loop.add<Actor>(noisy("b"));
  loop.add<Actor>(noisy("c"));
  loop.run();
}

void does_to_itself(void (*action)(Event&), const Next& answer) {
  EventLoop loop;
  loop.add<Actor>(Script{.tick = noting("tick other", Next::again())});
  loop.add<Actor>(doing("a", action, answer));
  note_step(loop);
  note_step(loop);
}

void is_not_last_in_the_queue() {
  EventLoop loop;
  const auto wake_and_add = [&](Event& self) {
    self.wake();
    loop.add<Actor>(Script{.tick = noting("tick b")});
  };
  loop.add<Actor>(doing("a", wake_and_add, Next::done()));
  loop.run();
}

void gives_way() {
  Fd fd{::eventfd(1, 0)};
  EventLoop loop;
  const auto hand_over = [&](Event& self) {
    self.cancel();
    loop.add<Actor>(noisy("b", Next::when_readable(fd)));
  };
  loop.add<Actor>(doing("a", hand_over, Next::when_readable(fd)));
  loop.run();
}

void throws_and_runs_again(const Script& thrower) {
  EventLoop loop;
  loop.add<Actor>(thrower);
  loop.add<Actor>(Script{.tick = noting("tick b")});
  note_exception([&] { loop.run(); });
  note_exception([&] { loop.run(); });
}

void throws_from_tick() {
  throws_and_runs_again(doing(
      "a", [](Event&) { burn_the_toast(); }, Next::again()));
}

void throws_from_trigger() {
  Script script = noisy("a");
  script.trigger = burn_the_toast;
  throws_and_runs_again(script);
}

void throws_a_number() {
  throws_and_runs_again(doing(
      "a", [](Event&) { throw 42; }, Next::again()));
}

void throws_from_start() {
  Script script = noisy("a");
  script.start = [](Event&) {
    burn_the_toast();
    return Next::again();
  };
  EventLoop loop;
  note_exception([&] { loop.add<Actor>(script); });
  note_exception([&] { loop.run(); });
}

void answers_wrongly() {
  Script script = noisy("a");
  script.tick = [](Event&) {
    Fd local{::eventfd(0, 0)};
    return Next::when_readable(local);
  };
  throws_and_runs_again(script);
}

void starts_wrongly() {
  Fd bogus{999};
  EventLoop loop;
  note_exception([&] { loop.add<Actor>(noisy("a", Next::when_readable(bogus))); });
}

void narrates_a_throw() {
  note_trace([] {
    EventLoop loop;
    loop.add<Actor>(Script{.trigger = burn_the_toast});
    note_exception([&] { loop.run(); });
  });
}

struct BornInTheBackground : Actor {
  explicit BornInTheBackground(Script script) : Actor(std::move(script)) { keep_loop_alive(false); }
};

void background_is_counted() {
  EventLoop loop;
  loop.add<Actor>(Script{.start = answering(Next::when_woken())})->keep_loop_alive(false);
  note_whether("alive with one made background", loop.step(0s));
  const auto born = loop.add<BornInTheBackground>(Script{.start = answering(Next::when_woken())});
  note_whether("with one born so too", loop.step(0s));
  born->wake();
  note_whether("after that one has ended", loop.step(0s));
}

void background_is_not_waited_for() {
  EventLoop loop{Time::Virtual};
  loop.add<Actor>(Script{.start = answering(Next::at(loop.now() + 1h)), .tick = noting("late")})
      ->keep_loop_alive(false);
  loop.add<BornInTheBackground>(Script{.tick = answering(Next::when_woken())});
  loop.add<BornInTheBackground>(Script{.tick = noting("early")});
  loop.add<Actor>(Script{.start = answering(Next::at(loop.now() + 1s)), .tick = noting("work")});
  loop.run();
  note("seconds", loop.now().time_since_epoch() / 1s);
}

void background_is_cancelled() {
  EventLoop loop;
  loop.add<BornInTheBackground>(noisy("a", Next::when_woken()))->cancel();
  loop.run();
  note_whether("still alive", loop.step(0s));
}

void quits() {
  EventLoop loop;
  loop.add<Actor>(Script{.trigger = [&] { loop.quit(); }});
  loop.add<Actor>(Script{.tick = noting("tick", Next::again())});
  loop.run();
  note("run() returned");
}

void quits_beforehand() {
  EventLoop loop;
  loop.add<Actor>(Script{.tick = noting("tick")});
  loop.quit();
  for (int i = 0; i < 2; ++i) {
    loop.run();
    note("run() returned");
  }
}

void nests() {
  EventLoop outer;
  const auto run_another = [&] {
    EventLoop inner;
    inner.add<Actor>(Script{
        .trigger = [&] { note_whether("inner is current", &EventLoop::current() == &inner); }});
    inner.run();
    note_whether("outer is current", &EventLoop::current() == &outer);
    note_exception([&] { outer.run(); });
  };
  outer.add<Actor>(Script{.trigger = run_another});
  outer.run();
  note_exception([] { EventLoop::current(); });
}

}  // namespace

Checks cancel_checks() {
  return {{"cancel() clears active() at once. The next pass calls cleanup(), and nothing else.",
           {"active: no", "pass", "cleanup a"},
           is_cancelled},
          {"An event that is cancelled while it is in the queue is not ticked.",
           {"cleanup b", "tick c", "trigger c", "cleanup c"},
           is_cancelled_in_the_queue},
          {"An event may cancel itself in its tick. It is cleaned up in the next pass.",
           {"pass", "tick other", "tick a", "pass", "tick other", "cleanup a"},
           [] { does_to_itself(cancel_it, Next::when_woken()); }},
          {"An event that wakes itself and is then done leaves no pointer in the queue.",
           {"pass", "tick other", "tick a", "trigger a", "cleanup a", "pass", "tick other"},
           [] { does_to_itself(wake_it, Next::done()); }},
          {"Such an event need not be the last in the queue.",
           {"tick a", "trigger a", "cleanup a", "tick b"},
           is_not_last_in_the_queue},
          {"An event that cancels itself and is then done gets no trigger().",
           {"pass", "tick other", "tick a", "cleanup a", "pass", "tick other"},
           [] { does_to_itself(cancel_it, Next::done()); }},
          {"The answer of an event that has cancelled itself is ignored: its Fd may be another's.",
           {"tick a", "cleanup a", "tick b", "trigger b", "cleanup b"},
           gives_way}};
}

Checks exception_checks() {
  return {{"An exception from tick() ends that event and leaves through run(). The others go on.",
           {"tick a", "cleanup a", "caught: burnt toast", "tick b", "no exception"},
           throws_from_tick},
          {"So does one from trigger().",
           {"tick a", "cleanup a", "caught: burnt toast", "tick b", "no exception"},
           throws_from_trigger},
          {"Whatever is thrown comes out as it is, even if it is no std::exception.",
           {"tick a", "cleanup a", "caught: 42", "tick b", "no exception"},
           throws_a_number},
          {"An exception from start() leaves through add(), after cleanup().",
           {"cleanup a", "caught: burnt toast", "no exception"},
           throws_from_start},
          {"wait_for() can throw too, at an answer that is a mistake.",
           {"cleanup a", "caught: \"Actor\" waits on an Fd that was", "tick b", "no exception"},
           answers_wrongly},
          {"So it can in start().", {"cleanup a", "caught: epoll_ctl"}, starts_wrongly},
          {"The trace hears of it: `if (trace_) trace_->threw(event);` comes first in the catch.",
           {"caught: burnt toast", "added", "tick", "ticked", "trigger", "threw", "cleanup"},
           narrates_a_throw}};
}

Checks background_checks() {
  return {{"Background events do not keep the loop alive. Each is counted once as it comes, and "
           "once as it goes.",
           {"alive with one made background: no", "with one born so too: no",
            "after that one has ended: no"},
           background_is_counted},
          {"Background events run while there is other work, but run() does not wait for them.",
           {"early", "work", "seconds: 1"},
           background_is_not_waited_for},
          {"run() does wait for the cleanup of a background event that was cancelled.",
           {"cleanup a", "still alive: no"},
           background_is_cancelled},
          {"After quit() the pass is finished, and then run() returns.",
           {"tick", "run() returned"},
           quits},
          {"quit() beforehand ends the next run() at once, and only that one.",
           {"run() returned", "tick", "run() returned"},
           quits_beforehand},
          {"The innermost loop that is running is the current one, and cannot be run again.",
           {"inner is current: yes", "outer is current: yes",
            "caught: this loop is already running", "caught: no loop is running"},
           nests}};
}
