// Chapter 7. Sum does all its work in one tick, and nothing else can run meanwhile. Make it add at
// most 1000 numbers in each tick, and lose no time in between.

#include <eventloop/eventloop.hpp>

using namespace eventloop;

void add_to_total(long number);  // The check has this.

// Adds up the numbers from 1 to `last`.
class Sum : public Event {
 public:
  explicit Sum(long last) : last_(last) {}

 private:
  Next tick() override {
    while (next_ <= last_) add_to_total(next_++);
    return Next::done();
  }

  long next_ = 1;
  long last_;
};

#include "checks/07_take_turns.hpp"
