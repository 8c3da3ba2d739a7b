// Learners' mistakes. With no macro defined this compiles. `check` defines each in turn, and wants
// the compiler's first error to hold the words after the #ifdef, in under 25 lines.

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

class NotPublic : Event {
  Next tick() override { return Next::done(); }
};

class NoTick : public Event {};

class PrivateConstructor : public Event {
  PrivateConstructor() = default;
  Next tick() override { return Next::done(); }
};

struct Pause : Event {
  explicit Pause(Duration /*length*/) {}
  Next tick() override { return Next::done(); }
};

int main() {
  EventLoop loop;
#ifdef NO_UNIT  // a delay needs a unit
  add<TimerEvent>(100, [] {});
#endif
#ifdef NO_UNIT_IN_OWN_EVENT  // a delay needs a unit
  loop.add<Pause>(100);
#endif
#ifdef WRONG_CALLBACK  // check the callback's parameters
  loop.add<ReadFileEvent>("notes.txt", [](std::string) {});
#endif
#ifdef WRONG_TIMER_CALLBACK  // check the callback's parameters
  add<TimerEvent>(1s, [](int) {});
#endif
#ifdef NOT_PUBLIC  // class MyEvent : public Event
  loop.add<NotPublic>();
#endif
#ifdef NO_TICK  // tick() is missing
  loop.add<NoTick>();
#endif
#ifdef PRIVATE_CONSTRUCTOR  // no public constructor
  loop.add<PrivateConstructor>();
#endif
#ifdef WAITS_ON_A_NUMBER  // wait on an Fd that is a member
  const Next next = Next::when_readable(0);
#endif
#ifdef WAITS_ON_A_TEMPORARY  // wait on an Fd that is a member
  const Next next = Next::when_writable(Fd{1});
#endif
#ifdef FORK_RETURNS  // print the result; it arrives in .out
  loop.add<ProcessEvent>(Fork{[] { return 42; }});
#endif
}
