// Chapter 3. Write the loop: fill in run().

#include <list>
#include <memory>

#include "expect.hpp"

std::string story;

struct Event {
  std::string name;
  int ticks_left;
  bool tick() {
    story += "tick " + name + ", ";
    return --ticks_left == 0;
  }
  void trigger() const { story += "trigger " + name + ", "; }
  void cleanup() const { story += "cleanup " + name + ", "; }
};

void run(std::list<std::unique_ptr<Event>>& events) {
  // Until no event is left: tick each one once; when one is done, trigger, clean up and remove it.
  events.clear();
}

int main() {
  std::list<std::unique_ptr<Event>> events;
  for (const Event& event : {Event{"a", 2}, Event{"b", 1}, Event{"c", 1}}) {
    events.push_back(std::make_unique<Event>(event));
  }
  run(events);
  const std::string wanted =
      "tick a, tick b, trigger b, cleanup b, tick c, trigger c, cleanup c, "
      "tick a, trigger a, cleanup a, ";
  expect(story == wanted, "Wanted: " + wanted + "\nGot:    " + story);
}
