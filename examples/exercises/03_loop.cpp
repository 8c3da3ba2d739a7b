// Chapter 3. Write the loop: fill in run().

#include <list>

#include "expect.hpp"

std::string story;

struct Event {
  char name;
  int ticks_left;
  bool tick() { return --ticks_left == 0; }
  void trigger() const { story += std::string{"trigger "} + name + ", "; }
  void cleanup() const { story += std::string{"cleanup "} + name + ", "; }
};

void run(std::list<Event>& events) {
  // Until no event is left: tick each one once; when one is done, trigger, clean up and remove it.
  events.clear();
}

int main() {
  std::list<Event> events{{'a', 3}, {'b', 1}};
  run(events);
  const std::string wanted = "trigger b, cleanup b, trigger a, cleanup a, ";
  expect(story == wanted, "Wanted: " + wanted + "\nGot:    " + story);
}
