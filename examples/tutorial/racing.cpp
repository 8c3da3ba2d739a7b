// Chapter 15: waiting for all of several tasks, for the first of them, and for a limited time.

#include <iostream>

#include <eventloop/coroutines/coroutines.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

// It shows when a coroutine's locals are destroyed.
class Pan {
 public:
  explicit Pan(std::string dish) : dish_(std::move(dish)) {}
  ~Pan() { std::cout << "  " << dish_ << " off the heat\n"; }

 private:
  std::string dish_;
};

Task<std::string> cook(std::string dish, Duration time) {
  const Pan pan{dish};  // Its destructor prints "off the heat".
  co_await sleep_for(time);
  co_return dish;
}

Task<> breakfast() {
  const std::vector<std::string> both = co_await all(cook("eggs", 600ms), cook("tea", 200ms));
  std::cout << "all: " << both[0] << " and " << both[1] << '\n';
  const std::string first = co_await race(cook("porridge", 1h), cook("toast", 400ms));
  std::cout << "race: " << first << '\n';
  const Command slow{{"sleep", "1000"}};
  const std::optional<ProcessOutput> child = co_await within(100ms, run_child(slow));
  std::cout << "within: " << (child ? "in time" : "too late") << '\n';
}

int main() {
  EventLoop loop;
  loop.add<TaskEvent>(breakfast());
  loop.run();
}
