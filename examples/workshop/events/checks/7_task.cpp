#include "7_task.hpp"

#include "check.hpp"

namespace checks {
namespace {

template <class T>
constexpr bool has_a_promise = requires {
  typename std::coroutine_traits<T>::promise_type;
};
static_assert(has_a_promise<Task>,
              "NOT YET: A coroutine cannot return a Task: it has no promise_type.");

// What has happened, such as "a b@100 ". A time is in virtual milliseconds, rounded down to fifty.
std::string story;
constexpr const char* key =
    "\n                 a@100: a went on at 100 ms. ~a: its locals were destroyed. done: on_done "
    "ran.";

void say(const std::string& word) { story += word + ' '; }

void say_when(const std::string& word) {
  say(word + '@' + std::to_string(EventLoop::current().now().time_since_epoch() / 50ms * 50));
}

// A local variable, which says when it is destroyed.
class Local {
 public:
  explicit Local(const char* name) : name_(name) {}
  Local(const Local&) = delete;
  ~Local() { say(std::string{"~"} + name_); }

 private:
  const char* name_;
};

Task nap(const char* name, Duration length) {
  const Local local{name};
  co_await sleep_for(length);
  say_when(name);
}

Task spoil(Duration after) {
  co_await sleep_for(after);
  throw std::runtime_error("spoilt");
}

Task just_say(const char* word) {
  say(word);
  co_return;
}

struct Play {
  explicit Play(Task task, eventloop::Time time = eventloop::Time::Virtual) : loop(time) {
    runner = loop.add<TaskRunner>(std::move(task), [copy = captured] { say("done"); });
    expect(story.empty(), "Some of the coroutine had run by the time add() returned.");
  }

  void expect_story(const std::string& wanted) {
    run_to_end(loop, "The task never ended. Its story so far was: " + story);
    expect(story == wanted, "The story was \"" + story + "\", and not \"" + wanted + "\"." + key);
    story.clear();
  }

  Captured captured;
  EventLoop loop;
  std::shared_ptr<TaskRunner> runner;
};

Task read_a_byte(Fd& pipe) {
  char byte = 0;
  while (::read(pipe.get(), &byte, 1) != 1) co_await Next::when_readable(pipe);
  say({byte});
}

// The task waits for a byte in a pipe.
void expect_to_wait_for_the_pipe(Task (*make)(Fd&)) {
  make_fifo("pipe");
  Fd pipe{::open("pipe", O_RDWR | O_NONBLOCK)};
  Play play{make(pipe), eventloop::Time::Real};
  expect_sleep(play.loop, "while a task waited for a descriptor");
  write_file("pipe", "x");
  play.expect_story("x done ");
}

void sleeps() {
  Play play{nap("a", 300ms)};
  later(play.loop, 100ms, [&] { play.runner->wake(); });
  later(play.loop, 200ms, [] { say_when("other"); });
  play.expect_story("other@200 a@300 ~a done ");
  Play real{sleep_for(1h), eventloop::Time::Real};
  expect_sleep(real.loop, "during sleep_for()");
}

Task in_turn() {
  Task second = nap("b", 200ms);
  co_await nap("a", 100ms);
  co_await std::move(second);
  co_await just_say("c");
}

Task catch_from(Task task) {
  try {
    co_await std::move(task);
  } catch (const std::runtime_error& error) {
    say_when(error.what());
  }
}

void passes_exceptions_on() {
  Play{catch_from(spoil(100ms))}.expect_story("spoilt@100 done ");
  Play play{spoil(100ms)};
  try {
    run_to_end(play.loop, "The task never ended.");
  } catch (const std::runtime_error&) {
    return expect(story.empty(), "on_done ran for a task that had thrown.");
  }
  fail("An exception that no task caught was lost: it should leave through run().");
}

Task outer() {
  const Local local{"outer"};
  co_await nap("inner", 1h);
}

void is_destroyed_by_cancel() {
  Play play{outer()};
  later(play.loop, 100ms, [&] { play.runner->cancel(); });
  play.expect_story("~inner ~outer ");
  play.captured.expect_let_go();
  expect(play.loop.now().time_since_epoch() < 1s, "The loop still waited for the cancelled sleep.");
}

Task race_and_go_on(Task a, Task b) {
  Task both = race(std::move(a), std::move(b));
  co_await std::move(both);
  say_when("next");
}

void races() {
  Play{race_and_go_on(nap("a", 100ms), nap("b", 1h))}.expect_story("a@100 ~a ~b next@100 done ");
  Play play{race_and_go_on(nap("a", 1h), nap("b", 100ms))};
  play.expect_story("b@100 ~b ~a next@100 done ");
  expect(play.loop.now().time_since_epoch() < 1s, "The loop still waited for the loser's sleep.");
}

void has_one_winner() {
  Play{race(nap("a", 100ms), nap("b", 100ms))}.expect_story("a@100 ~a ~b done ");
}

void races_within_races() {
  Play{race_and_go_on(race(nap("a", 1h), sleep_for(2h)), sleep_for(100ms))}.expect_story(
      "~a next@100 done ");
}

void is_won_by_an_exception() {
  Play{catch_from(race(nap("a", 1h), spoil(100ms)))}.expect_story("~a spoilt@100 done ");
  Play{catch_from(race(spoil(100ms), nap("b", 1h)))}.expect_story("~b spoilt@100 done ");
}

Task hold_a_descriptor(int passes) {
  const Fd held{::open("/dev/null", O_RDONLY)};
  for (int pass = 0; pass < passes; ++pass) co_await Next::again();
}

void can_be_cancelled_at_any_pass() {
  cancel_at_every_pass([](Trial& trial) {
    trial.add<TaskRunner>(race(hold_a_descriptor(5), race(hold_a_descriptor(3), sleep_for(1h))),
                          trial.once([] {}));
  });
}

}  // namespace

std::vector<Check> of_this_stage() {
  return {
      {"A task runs from the loop, and then on_done does.",
       [] { Play{just_say("a")}.expect_story("a done "); }},
      {"co_await on a Next pauses the task until the next tick.",
       [] { expect_to_wait_for_the_pipe(read_a_byte); }},
      {"sleep_for() lasts its whole time, though a tick may come early.", sleeps},
      {"A task begins when it is awaited, and whoever awaits it goes on when it ends.",
       [] { Play{in_turn()}.expect_story("a@100 ~a b@300 ~b c done "); }},
      {"An exception goes to whoever awaits the task, and at last out of run().",
       passes_exceptions_on},
      {"cancel() destroys the locals of a task, and of the task that it awaits.",
       is_destroyed_by_cancel},
      {"A race ends with its first task to end. The loser is gone before anything goes on.", races},
      {"In a tie the first task wins, and the second goes no further.", has_one_winner},
      {"A race waits for whatever either task waits for.",
       [] {
         expect_to_wait_for_the_pipe(
             [](Fd& pipe) { return race(read_a_byte(pipe), sleep_for(1h)); });
       }},
      {"A race may lose a race.", races_within_races},
      {"A task that throws ends the race, which throws the same.", is_won_by_an_exception},
      {"It can be cancelled at any moment.", can_be_cancelled_at_any_pass}};
}

}  // namespace checks
