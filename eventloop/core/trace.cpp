#include "eventloop/core/trace.hpp"

#include <dlfcn.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "eventloop/core/event_loop.hpp"
#include "eventloop/support/text.hpp"

namespace eventloop::detail {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

namespace {

std::string name_of(const Next::Descriptor& wait) {
  const bool reads = wait.direction == Next::Direction::Read;
  if (wait.name != nullptr) return (reads ? "" : "room in ") + escaped(wait.name, "|");
  return "fd " + std::to_string(wait.number) + (reads ? " readable" : " writable");
}

}  // namespace

std::unique_ptr<Trace> Trace::if_requested(const EventLoop& loop) {
  const char* const setting = std::getenv("EVENTLOOP_TRACE");
  if (setting == nullptr || *setting == '\0' || *setting == '0') return nullptr;
  if (std::string_view{setting} != "timeline") return std::make_unique<Trace>(loop, nullptr);
  auto* const timeline = reinterpret_cast<Timeline*>(::dlsym(RTLD_DEFAULT, "eventloop_timeline"));
  return timeline != nullptr ? std::make_unique<Trace>(loop, timeline) : nullptr;
}

Trace::Trace(const EventLoop& loop, Timeline* timeline) : loop_(loop), timeline_(timeline) {
  static std::atomic<int> loops_made = 0;
  static const TimePoint first_loop_made = steady_clock::now();
  loop_number_ = ++loops_made;
  time_zero_ = std::min(first_loop_made, loop.now());  // A virtual clock starts at zero.
  if (timeline_ != nullptr) say(nullptr, "made");
}

void Trace::pass_begins() { ++pass_; }

void Trace::destroyed_with_events() const { say(nullptr, "destroyed"); }

void Trace::sleeping(TimePoint until) {
  const TimePoint now = loop_.now();
  asleep_since_ = until > now ? std::optional{now} : std::nullopt;
  if (timeline_ != nullptr && asleep_since_) say(nullptr, "sleeps", until);
}

void Trace::slept(bool descriptor_is_ready, TimePoint deadline) {
  if (!asleep_since_) return;
  const char* const cause = deadline <= loop_.now() ? "a deadline" : "a signal or step()'s limit";
  say(nullptr, "slept " + to_text(loop_.now() - *asleep_since_) + ", woken by " +
                   (descriptor_is_ready ? "a descriptor" : cause));
}

void Trace::woken(const Event& event, const char* cause) {
  if (event.current_stage() == Event::Stage::Waiting) say(&event, std::string{"woken by "} + cause);
}

// Beforehand, so that the last line names the event if its tick() never returns.
void Trace::ticking(const Event& event) {
  say(&event, "tick");
  start_stopwatch(event);
}

void Trace::start_stopwatch(const Event& event) {
  busy_event_ = &event;
  busy_since_ = steady_clock::now();
}

void Trace::ticked(const Event& event, const Next& next) {
  point_out_if_slow(event);
  if (next.is_done()) return say(&event, "ticked, done");
  say_wait(event, "ticked", next);
}

void Trace::triggering(const Event& event) {
  say(&event, "trigger");
  start_stopwatch(event);
}

void Trace::threw(const Event& event) {
  point_out_if_slow(event);
  say(&event, "threw: " + escaped(current_exception_text()));
}

void Trace::cleaning_up(const Event& event) {
  point_out_if_slow(event);
  say(&event, "cleanup");
}

void Trace::say_wait(const Event& event, const std::string& what, const Next& next) const {
  const TimePoint now = loop_.now();
  const bool is_ready = event.current_stage() == Event::Stage::Ready;
  if (is_ready || !next.is_wait()) {
    const bool is_delayed = loop_.is_virtual() && !is_ready;  // There, again() means "in 1 ms".
    const TimePoint deadline = is_delayed ? std::min(next.deadline(), now + 1ms) : never;
    return say(&event, what + ", waits for the next pass", deadline);
  }
  std::string list;
  for (const Next::Descriptor& wait : next.descriptors()) list += " or " + name_of(wait);
  if (next.deadline() != never) list += " or " + to_text(std::max(next.deadline(), now) - now);
  say(&event, what + ", waits for " + (list.empty() ? "wake()" : list.substr(4)), next.deadline());
}

void Trace::point_out_if_slow(const Event& event) {
  if (busy_event_ != &event) return;
  busy_event_ = nullptr;
  const Duration held = steady_clock::now() - busy_since_;
  if (held > 50ms) say(&event, "held the loop for " + to_text(held) + ": nothing else could run");
}

void Trace::say(const Event* event, const std::string& what, TimePoint deadline) const {
  const std::uint64_t number = event != nullptr ? event->serial_number() : 0;
  std::string name = event != nullptr ? event->describe() : "";
  if (timeline_ != nullptr) {
    return timeline_({loop_number_, pass_, number, name.c_str(), what.c_str(), loop_.is_virtual(),
                      loop_.now(), deadline});
  }
  const std::chrono::duration<double, std::milli> time = loop_.now() - time_zero_;
  std::string loop(2 * static_cast<std::size_t>(LoopScope::loops_running_around(loop_)), ' ');
  loop += "loop " + std::to_string(loop_number_);
  if (event != nullptr) name = '#' + std::to_string(number) + ' ' + name;
  std::fflush(stdout);  // So that in `program 2>&1 | less` a callback's output keeps its place.
  std::fprintf(stderr, "%9.3f ms | %-10s | pass %-4s | %-24s | %s\n", time.count(), loop.c_str(),
               std::to_string(pass_).c_str(), escaped(name, "|").c_str(), what.c_str());
}

}  // namespace eventloop::detail
