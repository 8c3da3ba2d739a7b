// The check for ../02_overlap.cpp, which includes it.

#include "expect.hpp"

int main() {
  for (const std::vector<int>& times : std::vector<std::vector<int>>{
           {200, 600, 400}, {900, 100}, {50}, {30, 10, 20, 20, 70}, {300, 300, 300}}) {
    std::vector<Dish> dishes(times.size());
    for (std::size_t i = 0; i < times.size(); ++i) dishes[i].takes = times[i];
    const int began = now;  // The clock goes on from one breakfast to the next.
    cook_all(dishes);

    const std::string breakfast = "Dishes of " + listed(times) + " ms, begun at " + text(began);
    expect(dishes.size() == times.size(), breakfast + ": a dish has gone.");
    for (const Dish& dish : dishes) {
      expect(dish.ready_at >= began + dish.takes && dish.ready_at <= now,
             breakfast + ": the one of " + text(dish.takes) + " ms is raw.");
    }
    const int slowest = *std::max_element(times.begin(), times.end());
    expect(now - began == slowest,
           breakfast + ": they took " + text(now - began) + " ms, and need " + text(slowest) + '.');
  }
  return solved();
}
