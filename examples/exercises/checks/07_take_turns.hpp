// The check for ../07_take_turns.cpp, which includes it.

#include "expect.hpp"

long total = 0;
long numbers_added = 0;

void add_to_total(long number) {
  total += number;
  ++numbers_added;
}

void check_with(long last) {
  total = 0;
  numbers_added = 0;
  EventLoop loop;
  const auto sum = loop.add<Sum>(last);
  expect(numbers_added == 0, "It began before its first tick.");
  for (int idle_passes = 0; sum->active() && numbers_added <= last;) {
    const long before = numbers_added;
    loop.step(0s);  // One pass, with no sleep.
    const long added = numbers_added - before;
    expect(added <= 1000, "One tick added " + text(added) + " numbers.");
    if (added > 0) continue;
    expect(numbers_added == last, "A pass went by with no work done. It needs no rest.");
    expect(++idle_passes < 3, "Every number has been added, but it never says that it is done.");
  }
  expect_same("The sum from 1 to " + text(last), text(last * (last + 1) / 2), text(total));
  expect(numbers_added == last, "Add the numbers one by one: they stand for slow work.");
}

int main() {
  for (const long last : {100'000, 2500, 1001, 7, 0}) check_with(last);
  return solved();
}
