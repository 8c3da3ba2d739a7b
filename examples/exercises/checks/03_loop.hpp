// The check for ../03_loop.cpp, which includes it.

#include <sys/time.h>
#include <unistd.h>

#include <csignal>

#include "expect.hpp"

std::string story;

struct Countdown : Event {
  Countdown(char letter, int ticks) : name(1, letter), ticks_left(ticks) {}

  bool tick() override {
    expect(ticks_left > 0, name + " was done, and is ticked again. So far: " + story);
    story += "tick " + name + ", ";
    return --ticks_left == 0;
  }
  void trigger() override { story += "trigger " + name + ", "; }
  void cleanup() override { story += "cleanup " + name + ", "; }

  std::string name;
  int ticks_left;
};

void stop_the_spin(int /*signal*/) {
  constexpr std::string_view message =
      "run() goes round for ever, and ticks nothing. What is still in the list? An entry that was\n"
      "set to nullptr is still an entry, and an iterator moves only when you move it.\n";
  std::_Exit(::write(STDOUT_FILENO, message.data(), message.size()) < 0 ? 2 : 1);
}

void check_with(const std::vector<int>& ticks) {
  std::list<std::unique_ptr<Event>> events;
  std::map<int, std::string> passes;  // What should happen in each.
  char name = 'a';
  for (const int count : ticks) {
    events.push_back(std::make_unique<Countdown>(name, count));
    for (int pass = 1; pass <= count; ++pass) passes[pass] += "tick " + text(name) + ", ";
    passes[count] += "trigger " + text(name) + ", cleanup " + text(name) + ", ";
    ++name;
  }
  std::string wanted;
  for (const auto& pass : passes) wanted += pass.second;

  story.clear();
  run(events);
  expect_same("Events that need " + listed(ticks) + " ticks", wanted, story);
  expect(events.empty(), "run() has returned, but has left entries in the list.");
}

int main() {
  const itimerval one_second_of_cpu{.it_interval = {}, .it_value = {1, 0}};
  std::signal(SIGVTALRM, stop_the_spin);
  ::setitimer(ITIMER_VIRTUAL, &one_second_of_cpu, nullptr);

  for (const std::vector<int>& ticks :
       std::vector<std::vector<int>>{{2, 1}, {1, 1, 1}, {1, 4, 2, 3}, {}, {150}}) {
    check_with(ticks);
  }
  return solved();
}
