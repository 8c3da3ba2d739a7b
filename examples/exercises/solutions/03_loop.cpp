// A solution to ../03_loop.cpp.

#include <list>
#include <memory>

struct Event {
  virtual ~Event() = default;
  virtual bool tick() = 0;  // True when done.
  virtual void trigger() = 0;
  virtual void cleanup() = 0;
};

void run(std::list<std::unique_ptr<Event>>& events) {
  while (!events.empty()) {
    for (std::unique_ptr<Event>& event : events) {
      if (!event->tick()) continue;
      event->trigger();
      event->cleanup();
      event = nullptr;
    }
    events.remove(nullptr);
  }
}

#include "../checks/03_loop.hpp"
