// Chapter 3: a whole event loop in thirty lines.

#include <list>
#include <memory>

#include "stopwatch.hpp"

struct Event {
  virtual ~Event() = default;
  virtual bool tick() = 0;  // Are you done? Answer at once: never wait.
  virtual void trigger() = 0;
  virtual void cleanup() {}
};

using Events = std::list<std::unique_ptr<Event>>;

void run(Events& events) {
  long passes = 0;
  for (; !events.empty(); ++passes) {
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
  void trigger() override { say(name + " ready"); }

  std::string name;
  Clock::time_point due;
};

int main() {
  Events events;
  events.push_back(std::make_unique<Dish>("eggs", 600ms));
  events.push_back(std::make_unique<Dish>("tea", 200ms));
  events.push_back(std::make_unique<Dish>("toast", 400ms));
  run(events);
}
