// Chapter 12. Write an Event from nothing. Silence is done once `length` has passed with no call to
// noise(), as a server might use to drop an idle guest. It then calls its callback. However it
// ends, it lets go of the callback. The check runs on virtual time, so ask loop().now() for the
// time.

#include <eventloop/eventloop.hpp>

using namespace eventloop;

class Silence : public Event {
 public:
  Silence([[maybe_unused]] Duration length, std::function<void()> callback)
      : callback_(std::move(callback)) {}

  void noise() {}

 private:
  Next tick() override { return Next::done(); }

  std::function<void()> callback_;
};

#include "checks/13_your_own_event.hpp"
