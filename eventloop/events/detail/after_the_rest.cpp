#include "eventloop/events/detail/after_the_rest.hpp"

#include <map>

#include "eventloop/core/event_loop.hpp"

namespace eventloop::detail {

// A loop has only one of these at a time, for two would wait for each other.
void AfterTheRest::call(EventLoop& loop, std::function<void()> action) {
  thread_local std::map<const EventLoop*, std::weak_ptr<AfterTheRest>> of_each_loop;
  std::erase_if(of_each_loop, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<AfterTheRest> event = of_each_loop[&loop].lock();
  if (!event || !event->active()) event = loop.add<AfterTheRest>();
  of_each_loop[&loop] = event;
  event->actions_.push_back(std::move(action));
}

// Nothing announces that the others have ended, so we ask.
Next AfterTheRest::tick() {
  const bool is_alone = loop().pending().size() == 1;
  return is_alone ? Next::done() : Next::at(loop().now() + std::chrono::milliseconds{10});
}

void AfterTheRest::trigger() {
  for (const std::function<void()>& action : actions_) action();
}

void AfterTheRest::cleanup() noexcept { actions_.clear(); }

}  // namespace eventloop::detail
