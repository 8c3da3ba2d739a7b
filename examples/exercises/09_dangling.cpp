// Chapter 8. The callback uses a Letter that has been destroyed. Mend post_later().

#include <set>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

// It keeps a register of the living, so that the mistake gives a message and not a random crash.
struct Letter {
  explicit Letter(std::string text) : words(std::move(text)) { alive.insert(this); }
  Letter(const Letter& other) : Letter(other.words) {}
  ~Letter() { alive.erase(this); }

  std::string words;
  static inline std::set<const Letter*> alive;
};

void post(const Letter& letter);  // The check has this.

void post_later(EventLoop& loop, const std::string& name) {
  const Letter letter{"Dear " + name};
  loop.add<TimerEvent>(1s, [&] { post(letter); });
}

#include "checks/09_dangling.hpp"
