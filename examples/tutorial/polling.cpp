// Chapter 5: the loop of chapter 4, able to wait for a pipe as well as for a time.

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <list>
#include <memory>
#include <vector>

#include "stopwatch.hpp"

struct Next {  // New: in place of tick()'s bool, and of deadline().
  bool done = false;
  Clock::time_point deadline = Clock::time_point::max();
  int readable = -1;  // A descriptor, or none.
};

struct Event {
  virtual ~Event() = default;
  virtual Next tick() = 0;
  virtual void trigger() = 0;
  virtual void cleanup() {}
};

using Events = std::list<std::unique_ptr<Event>>;

void wait(const std::vector<Next>& answers) {
  std::vector<pollfd> descriptors;
  Clock::time_point earliest = Clock::now() + 1h;
  for (const Next& next : answers) {
    if (next.readable >= 0) descriptors.push_back({next.readable, POLLIN, 0});
    earliest = std::min(earliest, next.deadline);
  }
  // Round up: 0.4 ms rounded down would return at once, and the loop would spin until the deadline.
  const auto timeout = std::chrono::ceil<std::chrono::milliseconds>(earliest - Clock::now());
  const int ready = ::poll(descriptors.data(), descriptors.size(), std::max(int(timeout / 1ms), 0));
  say(ready > 0 ? "(woken by a descriptor)" : "(woken by a deadline)");
}

void run(Events& events) {
  while (!events.empty()) {
    std::vector<Next> answers;
    for (std::unique_ptr<Event>& event : events) {
      answers.push_back(event->tick());
      if (!answers.back().done) continue;
      event->trigger();
      event->cleanup();
      event = nullptr;
    }
    events.remove(nullptr);
    if (!events.empty()) wait(answers);
  }
}

struct Dish : Event {
  Dish(std::string dish, Clock::duration time) : name(std::move(dish)), due(Clock::now() + time) {}
  Next tick() override { return Clock::now() >= due ? Next{.done = true} : Next{.deadline = due}; }
  void trigger() override { say(name + " ready"); }

  std::string name;
  Clock::time_point due;
};

// Another process will say something, and we cannot know when.
struct Doorbell : Event {
  Doorbell() { ::fcntl(pipe, F_SETFL, O_NONBLOCK); }

  Next tick() override {
    std::array<char, 100> buffer{};
    const ssize_t count = ::read(pipe, buffer.data(), buffer.size());  // -1: nothing yet.
    if (count == 0) return {.done = true};                             // The other end has closed.
    if (count > 0) say("doorbell: " + std::string(buffer.data(), std::size_t(count)));
    return {.readable = pipe};
  }
  void trigger() override { say("the visitor has gone"); }
  void cleanup() override { ::pclose(visitor); }

  FILE* visitor = ::popen("sleep 0.5; printf parcel; sleep 0.6", "r");
  int pipe = ::fileno(visitor);
};

int main() {
  Events events;
  events.push_back(std::make_unique<Dish>("eggs", 800ms));
  events.push_back(std::make_unique<Dish>("tea", 200ms));
  events.push_back(std::make_unique<Doorbell>());
  run(events);
}
