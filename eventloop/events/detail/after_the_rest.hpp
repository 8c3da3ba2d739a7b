// For winding down: calls functions once no other event keeps the loop alive.
//
//   keep_loop_alive(false);                             // Or it would wait for us too.
//   AfterTheRest::call(loop(), [stream] { stream->close(); });
#pragma once

#include <functional>
#include <vector>

#include "eventloop/core/event.hpp"

namespace eventloop::detail {

class AfterTheRest : public Event {
 public:
  static void call(EventLoop& loop, std::function<void()> action);

  std::string describe() const override { return "streams that close last"; }

 private:
  Next tick() override;
  void trigger() override;
  void cleanup() noexcept override;
  void wind_down() override {}

  std::vector<std::function<void()>> actions_;
};

}  // namespace eventloop::detail
