#include "eventloop/core/mistakes.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "eventloop/core/event_loop.hpp"
#include "eventloop/support/text.hpp"

namespace eventloop::detail {
namespace {

void advise(const std::string& advice) { std::fprintf(stderr, "eventloop: %s\n", advice.c_str()); }

std::string quoted(const Event& event) { return '"' + escaped(event.describe()) + '"'; }

// A callback may call exit(), which destroys a static loop and never comes back to it. exit() takes
// this thread's thread_local objects first, and that is how we can tell.
thread_local bool is_exiting = false;

struct ExitNotice {
  ~ExitNotice() { is_exiting = true; }
};

}  // namespace

Mistakes::Mistakes() : process_(::getpid()) {}

void Mistakes::no_current_loop() {
  throw std::logic_error("no loop is running: outside a callback, write loop.add<...>(...)");
}

void Mistakes::event_has_no_loop() {
  throw std::logic_error(
      "this event is in no loop: use loop() from start() to cleanup(), and not in a constructor or "
      "after the end");
}

void Mistakes::nothing_can_wake(const EventLoop& loop) {
  std::string message = "the loop would sleep for ever: call wake() or cancel() on these events";
  for (const std::string& name : loop.pending()) message += "\n  " + name;
  throw std::logic_error(message);
}

void Mistakes::fd_is_closed() {
  throw std::logic_error("cannot wait on a closed Fd: open it first, or answer Next::done()");
}

void Mistakes::fd_has_gone(const Event& event) {
  throw std::logic_error(quoted(event) +
                         " waits on an Fd that was closed by the time it had answered, as a local "
                         "variable is: keep the Fd in a member of the event");
}

void Mistakes::fd_is_taken(const Event& user) {
  throw std::logic_error(quoted(user) +
                         " already waits on this Fd: cancel it first, or wait on a dup()");
}

void Mistakes::check_thread(const char* call) const {
  const pthread_t running = running_thread_;
  if (running == pthread_t{} || running == ::pthread_self()) return;
  throw std::logic_error(
      std::string{call} +
      " was called from another thread while the loop runs: have that thread "
      "write to an eventfd that an event waits on, as examples/from_a_thread.cpp does");
}

void Mistakes::run_begins(const EventLoop& loop) {
  thread_local const ExitNotice notice;
  check_thread("run() or step()");
  if (LoopScope::is_inside(loop)) {
    throw std::logic_error(
        "this loop is already running: to wait for something, add an event and carry on in its "
        "callback, or run a second EventLoop here");
  }
  running_thread_ = ::pthread_self();
}

void Mistakes::run_ends(std::uint64_t events_added) {
  events_seen_ = events_added;
  running_thread_ = pthread_t{};
}

void Mistakes::event_was_never_added() {
  if (std::uncaught_exceptions() > 0) return;  // Its constructor threw.
  advise("an event was made but never added, so it did nothing: write loop.add<TheEvent>(...)");
}

void Mistakes::check_destruction(const EventLoop& loop, const std::vector<Event*>& left) {
  const bool is_running = running_thread_.exchange(pthread_t{}) != pthread_t{};
  if (is_exiting && is_running) return;
  if (::getpid() != process_ || std::uncaught_exceptions() > 0) return;
  if (LoopScope::is_inside(loop)) {
    advise(
        "a loop was destroyed by its own callback: call quit() there, and destroy it after run()");
    std::abort();
  }
  const Event* unseen_background = nullptr;
  for (const Event* event : left) {
    if (!event->active()) continue;
    const bool was_seen = event->serial_number() <= events_seen_;
    if (event->keeps_loop_alive() && was_seen) return;  // After quit(), say.
    if (event->keeps_loop_alive()) {
      return advise("the loop was destroyed before " + quoted(*event) +
                    " had a turn: call loop.run() after adding events");
    }
    if (!was_seen || !has_made_a_pass_) unseen_background = event;
  }
  if (unseen_background == nullptr) return;
  advise(quoted(*unseen_background) +
         " never had a turn, because run() does not wait for background events: call "
         "keep_loop_alive(true) on it, and then loop.run()");
}

}  // namespace eventloop::detail
