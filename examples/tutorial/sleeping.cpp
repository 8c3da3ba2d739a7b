// Chapter 4: the loop of chapter 3, with three ways to spend the time between passes.
// Usage: sleeping [spin|nap|sleep]

#include <algorithm>
#include <list>
#include <memory>
#include <thread>

#include "stopwatch.hpp"

struct Event {
  virtual ~Event() = default;
  virtual bool tick() = 0;
  virtual Clock::time_point deadline() const = 0;  // New: no use asking before then.
  virtual void trigger() = 0;
  virtual void cleanup() {}
};

using Events = std::list<std::unique_ptr<Event>>;

void wait(const std::string& how, const Events& events) {
  if (how == "spin") return;
  if (how == "nap") return std::this_thread::sleep_for(70ms);
  Clock::time_point earliest = Clock::time_point::max();
  for (const auto& event : events) earliest = std::min(earliest, event->deadline());
  std::this_thread::sleep_until(earliest);
}

void run(Events& events, const std::string& how) {
  long passes = 0;
  for (; !events.empty(); ++passes) {
    wait(how, events);
    for (std::unique_ptr<Event>& event : events) {
      if (!event->tick()) continue;
      event->trigger();
      event->cleanup();
      event = nullptr;
    }
    events.remove(nullptr);
  }
  say_the_cost(passes);
}

struct Dish : Event {
  Dish(std::string dish, Clock::duration time) : name(std::move(dish)), due(Clock::now() + time) {}
  bool tick() override { return Clock::now() >= due; }
  Clock::time_point deadline() const override { return due; }
  void trigger() override { say(name + " ready"); }

  std::string name;
  Clock::time_point due;
};

int main(int argc, char** argv) {
  const std::string how = argc > 1 ? argv[1] : "sleep";
  if (how != "spin" && how != "nap" && how != "sleep") {
    std::puts("usage: sleeping [spin|nap|sleep]");
    return 1;
  }
  Events events;
  events.push_back(std::make_unique<Dish>("eggs", 600ms));
  events.push_back(std::make_unique<Dish>("tea", 200ms));
  events.push_back(std::make_unique<Dish>("toast", 400ms));
  run(events, how);
}
