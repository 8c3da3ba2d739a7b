// A solution to ../13_your_own_event.cpp.

#include <eventloop/eventloop.hpp>

using namespace eventloop;

class Silence : public Event {
 public:
  Silence(Duration length, std::function<void()> callback)
      : length_(length), callback_(std::move(callback)) {}

  void noise() { deadline_ = loop().now() + length_; }

 private:
  Next start() override {
    noise();
    return Next::at(deadline_);
  }
  Next tick() override { return loop().now() < deadline_ ? Next::at(deadline_) : Next::done(); }
  void trigger() override { callback_(); }
  void cleanup() noexcept override { callback_ = nullptr; }

  Duration length_;
  std::function<void()> callback_;
  TimePoint deadline_;
};

#include "../checks/13_your_own_event.hpp"
