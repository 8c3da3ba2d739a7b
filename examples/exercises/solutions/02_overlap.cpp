// A solution to ../02_overlap.cpp.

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
  for (Dish& dish : dishes) dish.put_on();
  for (const Dish& dish : dishes) sleep_until(dish.ready_at);
}

#include "../checks/02_overlap.hpp"
