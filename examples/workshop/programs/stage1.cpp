// Two events count to three. They should take turns.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;

class Counter : public Event {
 public:
  explicit Counter(char name) : name_(name) {}

 private:
  Next tick() override {
    std::cout << name_ << ++count_ << ' ';
    return count_ == 3 ? Next::done() : Next::again();
  }

  char name_;
  int count_ = 0;
};

int main() {
  EventLoop loop;
  const auto a = loop.add<Counter>('a');
  const auto b = loop.add<Counter>('b');
  loop.run();
  std::cout << "the end" << std::endl;
}
