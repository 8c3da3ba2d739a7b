#include "eventloop/core/event.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <typeinfo>

#include "eventloop/core/event_loop.hpp"
#include "eventloop/core/trace.hpp"

namespace eventloop {

// Only a flag and a wake-up. Cleaning up here would destroy a callback that is still running,
// whenever an event cancels itself.
void Event::cancel() {
  if (!active_) return;
  keep_loop_alive(true);  // Or run() could return with a background event's cleanup() undone.
  active_ = false;
  if (loop_->trace_) loop_->trace_->cancelled(*this);
  loop_->roster_.make_ready(*this);
}

void Event::wake() {
  if (active_) loop_->wake(*this, "wake()");
}

void Event::keep_loop_alive(bool keep) {
  const bool is_over = !active_ && stage_ != Stage::New;
  if (is_over || keep == keeps_loop_alive_) return;
  keeps_loop_alive_ = keep;
  if (active_) loop_->foreground_events_ += keep ? 1 : -1;
}

std::string Event::describe() const {
  char* const demangled = abi::__cxa_demangle(typeid(*this).name(), nullptr, nullptr, nullptr);
  std::string name = demangled != nullptr ? demangled : typeid(*this).name();
  std::free(demangled);
  const std::size_t last_scope = name.rfind("::", name.find('<'));
  return last_scope == std::string::npos ? name : name.substr(last_scope + 2);
}

EventLoop& Event::loop() const {
  if (loop_ != nullptr) return *loop_;
  throw std::logic_error(
      "this event is in no loop: use loop() from start() on, not in a constructor");
}

}  // namespace eventloop
