// One sentence of advice for each usual mistake, in place of a crash, silence or pages of
// templates. The loop works the same without it: skip this file on a first reading.
//
//   class Blink : Event { ... };
//   loop.add<Blink>();  // error: write: class MyEvent : public Event
#pragma once

#include <pthread.h>

#include <atomic>
#include <exception>
#include <memory>
#include <type_traits>
#include <vector>

#include "eventloop/support/time.hpp"

namespace eventloop {

class Event;
class EventLoop;
class Fd;

namespace detail {

// ---- Found while the program runs. A loop has one of these.

class Mistakes {
 public:
  Mistakes();

  // These throw std::logic_error.
  [[noreturn]] static void no_current_loop();
  [[noreturn]] static void event_has_no_loop();
  [[noreturn]] static void nothing_can_wake(const EventLoop& loop);
  [[noreturn]] static void fd_is_closed();
  [[noreturn]] static void fd_has_gone(const Event& event);
  [[noreturn]] static void fd_is_taken(const Event& user);
  void check_thread(const char* call) const;
  void run_begins(const EventLoop& loop);

  void pass_begins(std::uint64_t events_added) {
    events_seen_ = events_added;
    has_made_a_pass_ = true;
  }
  void run_ends(std::uint64_t events_added);

  // These are for destructors, which cannot throw, so they write to stderr.
  static void event_was_never_added();
  void check_destruction(const EventLoop& loop, const std::vector<Event*>& left);

 private:
  std::atomic<pthread_t> running_thread_{};
  std::uint64_t events_seen_ = 0;  // By run() or step().
  bool has_made_a_pass_ = false;
  pid_t process_;
};

// ---- Found by the compiler.

template <class Arg>
using WithUnit = std::conditional_t<std::is_arithmetic_v<std::decay_t<Arg>>, Duration, Arg>;

// This is std::make_shared.
template <class E, class... Args>
std::shared_ptr<E> make_event(Args&&... args) {
  constexpr bool fits = std::is_constructible_v<E, Args...>;
  constexpr bool lacks_unit = !fits && std::is_constructible_v<E, WithUnit<Args>...>;
  static_assert(std::is_convertible_v<E*, Event*>, "write: class MyEvent : public Event");
  static_assert(!std::is_abstract_v<E>, "tick() is missing: add Next tick() override { ... }");
  static_assert(!lacks_unit, "a delay needs a unit: write 100ms or 2s (std::chrono_literals)");
  static_assert(fits || lacks_unit || std::is_abstract_v<E>,
                "no public constructor of this Event takes these arguments: check the callback's "
                "parameters. A timer's has none, a file's is Result<std::string>, a child's is "
                "Result<ProcessOutput>. A TaskEvent takes a Task<>, such as f(), and a server's "
                "handler a Connection&. Each event's header has an example");
  if constexpr (fits) return std::make_shared<E>(std::forward<Args>(args)...);
  return nullptr;
}

// A number, a FILE*, a stream, or an Fd that is a temporary or const.
template <class T>
concept NotAnFd = !std::is_convertible_v<T, Fd&>;

template <class T>
[[noreturn]] void cannot_wait_on(T& /*wrong*/) {
  static_assert(sizeof(T) == 0,
                "wait on an Fd that is a member of your event, and not const: for stdin, "
                "Fd input_{::dup(0)}; and then Next::when_readable(input_)");
  std::terminate();
}

}  // namespace detail
}  // namespace eventloop
