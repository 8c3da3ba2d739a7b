// A solution to ../09_dangling.cpp.

#include <set>

#include <eventloop/eventloop.hpp>

#include "../expect.hpp"

using namespace eventloop;
using namespace std::chrono_literals;

// It keeps a register of the living, so that the mistake gives a message and not a random crash.
struct Letter {
  static inline std::set<const Letter*> alive;
  Letter() { alive.insert(this); }
  Letter(const Letter& /*other*/) : Letter() {}
  ~Letter() { alive.erase(this); }
};

bool posted = false;

void post(const Letter& letter) {
  expect(Letter::alive.contains(&letter), "The letter was destroyed before the callback ran.");
  posted = true;
}

void post_later(EventLoop& loop) {
  const Letter letter;
  loop.add<TimerEvent>(1s, [letter] { post(letter); });
}

int main() {
  EventLoop loop{Time::Virtual};
  post_later(loop);
  expect(!posted, "It should be posted later, not now.");
  loop.run();
  expect(posted && Letter::alive.empty(), "The letter must be posted, and then destroyed.");
}
