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
  auto* const timeline = reinterpret_cast<Timeline*>(::dlsym(RTLD_DEFAULT, "timeline_hears"));
  return timeline != nullptr ? std::make_unique<Trace>(loop, timeline) : nullptr;
}

Trace::Trace(const EventLoop& loop, Timeline* timeline) : loop_(loop), timeline_(timeline) {
  static std::atomic<int> loops_made = 0;
  static const TimePoint first_loop_made = steady_clock::now();
  loop_number_ = ++loops_made;
  time_zero_ = std::min(first_loop_made, loop.now());  // A virtual clock starts at zero.
  if (timeline_ != nullptr) say(nullptr, {What::LoopMade}, "");
}

void Trace::pass_begins() { ++pass_; }

void Trace::destroyed_with_events() const { say(nullptr, {What::LoopDestroyed}, "destroyed"); }

void Trace::sleeping(TimePoint until) {
  const TimePoint now = loop_.now();
  asleep_since_ = until > now ? std::optional{now} : std::nullopt;
  if (timeline_ != nullptr && asleep_since_) say(nullptr, {What::Sleeps}, "");
}

void Trace::slept(bool descriptor_is_ready, TimePoint deadline) {
  if (!asleep_since_) return;
  std::string cause = deadline <= loop_.now() ? "a deadline" : "a signal or step()'s limit";
  if (descriptor_is_ready) cause = "a descriptor";
  const std::string length = to_text(loop_.now() - *asleep_since_);
  say(nullptr, {What::Slept}, "slept " + length + ", woken by " + cause, cause);
}

void Trace::woken(const Event& event, const char* cause) {
  if (event.current_stage() != Event::Stage::Waiting) return;
  say(&event, {What::Woken}, std::string{"woken by "} + cause, cause);
}

// Beforehand, so that the last line names the event if its tick() never returns.
void Trace::ticking(const Event& event) {
  say(&event, {What::Tick}, "tick");
  start_stopwatch(event);
}

void Trace::start_stopwatch(const Event& event) {
  busy_event_ = &event;
  busy_since_ = steady_clock::now();
}

void Trace::ticked(const Event& event, const Next& next) {
  point_out_if_slow(event);
  if (next.is_done()) return say(&event, {What::Ticked, Answer::Done}, "ticked, done");
  say_wait(event, What::Ticked, "ticked", next);
}

void Trace::triggering(const Event& event) {
  say(&event, {What::Trigger}, "trigger");
  start_stopwatch(event);
}

void Trace::threw(const Event& event) {
  point_out_if_slow(event);
  const std::string text = current_exception_text();
  say(&event, {What::Threw}, "threw: " + escaped(text), text);
}

void Trace::cleaning_up(const Event& event) {
  point_out_if_slow(event);
  say(&event, {What::Cleanup}, "cleanup");
}

void Trace::say_wait(const Event& event, What what, const std::string& verb,
                     const Next& next) const {
  const TimePoint now = loop_.now();
  const bool is_ready = event.current_stage() == Event::Stage::Ready;
  if (is_ready || !next.is_wait()) {
    const bool is_delayed = loop_.is_virtual() && !is_ready;  // There, again() means "in 1 ms".
    const TimePoint deadline = is_delayed ? std::min(next.deadline(), now + 1ms) : never;
    return say(&event, {what, Answer::Again, deadline}, verb + ", waits for the next pass");
  }
  std::string list;
  const auto add = [&](const std::string& wait) { list += (list.empty() ? "" : " or ") + wait; };
  for (const Next::Descriptor& wait : next.descriptors()) add(name_of(wait));
  if (list.empty() && next.deadline() == never) add("wake()");
  const std::string besides_deadline = list;
  if (next.deadline() != never) add(to_text(std::max(next.deadline(), now) - now));
  say(&event, {what, Answer::Wait, next.deadline()}, verb + ", waits for " + list,
      besides_deadline);
}

void Trace::point_out_if_slow(const Event& event) {
  if (busy_event_ != &event) return;
  busy_event_ = nullptr;
  const Duration held = steady_clock::now() - busy_since_;
  if (held <= long_turn) return;
  say(&event, {.what = What::Held, .held = held},
      "held the loop for " + to_text(held) + ": nothing else could run");
}

void Trace::say(const Event* event, TraceFact fact, const std::string& words,
                const std::string& quote) const {
  if (timeline_ != nullptr) {
    fact.loop = loop_number_;
    fact.pass = pass_;
    fact.is_virtual = loop_.is_virtual();
    fact.now = loop_.now();
    return timeline_(fact, event, quote);
  }
  const std::chrono::duration<double, std::milli> time = loop_.now() - time_zero_;
  std::string loop(2 * static_cast<std::size_t>(LoopScope::loops_running_around(loop_)), ' ');
  loop += "loop " + std::to_string(loop_number_);
  std::string name = event != nullptr ? event->describe() : "";
  if (event != nullptr) name = '#' + std::to_string(event->serial_number()) + ' ' + name;
  std::fflush(stdout);  // So that in `program 2>&1 | less` a callback's output keeps its place.
  std::fprintf(stderr, "%9.3f ms | %-10s | pass %-4s | %-24s | %s\n", time.count(), loop.c_str(),
               std::to_string(pass_).c_str(), escaped(name, "|").c_str(), words.c_str());
}

}  // namespace eventloop::detail
