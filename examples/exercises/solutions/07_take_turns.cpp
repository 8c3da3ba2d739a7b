// A solution to ../07_take_turns.cpp.

#include <eventloop/eventloop.hpp>

using namespace eventloop;

void add_to_total(long number);  // The check has this.

// Adds up the numbers from 1 to `last`.
class Sum : public Event {
 public:
  explicit Sum(long last) : last_(last) {}

 private:
  Next tick() override {
    for (int i = 0; i < 1000 && next_ <= last_; ++i) add_to_total(next_++);
    return next_ <= last_ ? Next::again() : Next::done();
  }

  long next_ = 1;
  long last_;
};

#include "../checks/07_take_turns.hpp"
