// Learners' mistakes with coroutines: see mistakes.cpp.

#include <eventloop/coroutines/coroutines.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

Task<> mistakes(int number) {
#if !defined(__clang__) && __GNUC__ < 13  // Other compilers get these right.
#ifdef TEMPORARY_ADDRESS                  // name it first
  co_await connect_to(Address{.port = 1}, 1s);
#endif
#ifdef TEMPORARY_COMMAND  // name it first
  co_await run_child(Command{{"ls"}});
#endif
#ifdef TEMPORARY_FORK  // name it first
  co_await run_child(Fork{[number] { std::exit(number); }});
#endif
#endif
#ifdef NEVER_AWAITED  // a Task does nothing until you co_await it
  sleep_for(1s);
#endif
#ifdef LAMBDA_CAPTURES  // a coroutine lambda cannot capture
  add<TaskEvent>([number]() -> Task<> { co_await sleep_for(1s * number); }());
#endif
#ifdef LAMBDA_CAPTURES_BY_REFERENCE  // a coroutine lambda cannot capture
  co_await [&](auto unit) -> Task<> { co_await sleep_for(unit * number); }(1s);
#endif
#ifdef RACE_OF_TWO_TYPES  // for a timeout, use within()
  co_await race(read_file("notes.txt"), sleep_for(1s));
#endif
  co_await sleep_for(1s * number);
}

// These look like lambdas with captures, and are fine.
struct Store {
  Task<> save() { co_await sleep_for(1s * delay); }
  const int& delay;
};

template <class Step>
Task<> twice(Step step) {
  co_await step();
  co_await step();
}

Task<> fine(int number) {
  const auto step = [number] { return mistakes(number); };
  co_await twice(step);
}
