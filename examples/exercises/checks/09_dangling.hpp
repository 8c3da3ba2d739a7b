// The check for ../09_dangling.cpp, which includes it.

#include "expect.hpp"

std::string posted;

void post(const Letter& letter) {
  expect(Letter::alive.contains(&letter), "The letter was destroyed before the callback ran.");
  posted += letter.words + ". ";
}

int main() {
  EventLoop loop{Time::Virtual};
  const TimePoint began = loop.now();
  std::string name;
  for (const char* next : {"Ada", "Bob", "Cy"}) {
    name = next;
    post_later(loop, name);
  }
  name = "nobody";
  expect(posted.empty(), "It should be posted later, not now.");
  loop.run();
  expect(posted.find("nobody") == std::string::npos,
         "What was posted: " + posted +
             "\n`name` is a reference, and the caller's string has changed.");
  expect_same("What was posted", "Dear Ada. Dear Bob. Dear Cy. ", posted);
  expect_same("When it was posted", "1000 ms", in_ms(loop.now() - began));
  expect(Letter::alive.empty(), "A letter was posted, but never destroyed: that is a leak.");
  return solved();
}
