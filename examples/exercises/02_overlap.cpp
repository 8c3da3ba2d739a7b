// Chapter 2. Breakfast takes 1200 ms, because each dish goes on only when the last is ready.
// Change cook_all() so that it takes 600 ms. The clock here is a pretend one.

#include <algorithm>
#include <vector>

#include "expect.hpp"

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

int main() {
  std::vector<Dish> dishes{{200}, {600}, {400}};
  cook_all(dishes);
  for (const Dish& dish : dishes) {
    expect(dish.ready_at > 0 && dish.ready_at <= now, "A dish is raw.");
  }
  expect(now == 600, "Breakfast took " + std::to_string(now) + " ms, and could take 600.");
}
