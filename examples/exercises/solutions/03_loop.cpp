// A solution to ../03_loop.cpp.

#include <list>

#include "../expect.hpp"

std::string story;

struct Event {
  char name;
  int ticks_left;
  bool tick() { return --ticks_left == 0; }
  void trigger() const { story += std::string{"trigger "} + name + ", "; }
  void cleanup() const { story += std::string{"cleanup "} + name + ", "; }
};

void run(std::list<Event>& events) {
  while (!events.empty()) {
    for (auto event = events.begin(); event != events.end();) {
      if (!event->tick()) {
        ++event;
        continue;
      }
      event->trigger();
      event->cleanup();
      event = events.erase(event);
    }
  }
}

int main() {
  std::list<Event> events{{'a', 3}, {'b', 1}};
  run(events);
  const std::string wanted = "trigger b, cleanup b, trigger a, cleanup a, ";
  expect(story == wanted, "Wanted: " + wanted + "\nGot:    " + story);
}
