// Chapter 2. Breakfast takes too long, because each dish goes on only when the last is ready.
// Change cook_all() so that any breakfast takes only as long as its slowest dish.
// The clock here is a pretend one.

#include <algorithm>
#include <vector>

int now = 0;
void sleep_until(int time) { now = std::max(now, time); }

struct Dish {
  int takes;
  int ready_at = -1;
  void put_on() { ready_at = now + takes; }
};

void cook_all(std::vector<Dish>& dishes) {
  for (Dish& dish : dishes) {
    dish.put_on();
    sleep_until(dish.ready_at);
  }
}

#include "checks/02_overlap.hpp"
