// Finds what goes wrong at an ending, by trying every moment. It runs a scenario once for each of
// its passes, and in run k calls wind_down() at pass k. Then it does the same with cancel() of each
// event. It needs no test framework: the answer is the first fault in words, or "" for none.
//
//   const std::string fault = fault_at_any_pass([](Trial& trial) {
//     trial.add<ReadFileEvent>("notes.txt", trial.once([&trial](Result<std::string> text) {
//       trial.expect(!text || text.value() == "all of it\n", "part of a file was a success");
//     }));
//   });
#pragma once

#include <sys/wait.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "eventloop/core/event_loop.hpp"

// One run of a scenario. Each must end within the grace, and leave no descriptor and no child.
class Trial {
 public:
  // Like loop.add(), and the event is one of those to cancel.
  template <class E, class... Args>
  std::shared_ptr<E> add(Args&&... args) {
    std::shared_ptr<E> event = loop().add<E>(std::forward<Args>(args)...);
    events_.push_back(event);
    return event;
  }

  // The same callback, but a second call is a fault.
  template <class Callback>
  auto once(Callback callback) {
    return [this, callback, calls = 0](auto&&... args) mutable {
      expect(++calls == 1, "a callback ran twice");
      callback(std::forward<decltype(args)>(args)...);
    };
  }

  // A variable that lasts as long as this run.
  template <class T>
  T& keep(T value = {}) {
    return *std::static_pointer_cast<T>(kept_.emplace_back(std::make_shared<T>(std::move(value))));
  }

  void expect(bool is_true, const std::string& fault) {
    if (!is_true && fault_.empty()) fault_ = fault;
  }

  // For a check of the outcome, to be made when the loop has ended.
  void afterwards(std::function<void()> check) { checks_.push_back(std::move(check)); }

  eventloop::EventLoop& loop() { return *loop_; }
  bool was_interrupted() const { return !interruption_.empty(); }
  bool has_cancelled() const { return has_cancelled_; }  // That event's callback never runs.
  const std::string& thrown() const { return thrown_; }  // What has left run(), if anything.

  // The rest is for fault_at_any_pass().
  struct Plan {
    int pass;                           // Interrupt after this many.
    std::optional<std::size_t> victim;  // Which event to cancel, before winding down.
    eventloop::Duration grace;
  };
  using Scenario = std::function<void(Trial&)>;

  std::string run(const Scenario& scenario, const Plan& plan) {
    const std::ptrdiff_t descriptors = open_descriptors();
    loop_.emplace();
    scenario(*this);
    bool is_alive = true;
    for (int pass = 0; pass < plan.pass && is_alive; ++pass) is_alive = step();
    if (is_alive) interrupt(plan);
    for (const auto& check : checks_) check();
    // Before the loop goes, for that would cancel a part that its owner had forgotten.
    expect(::waitpid(-1, nullptr, WNOHANG) < 0, "a child was left, or its zombie");
    loop_.reset();
    kept_.clear();
    checks_.clear();
    expect(open_descriptors() == descriptors, "a descriptor was left open");
    if (fault_.empty()) return "";
    return fault_ + (was_interrupted() ? ", after " + interruption_ : ", with no interruption");
  }

  std::size_t events_at_interruption() const { return events_at_interruption_; }

 private:
  static std::ptrdiff_t open_descriptors() {
    return std::distance(std::filesystem::directory_iterator{"/proc/self/fd"}, {});
  }

  bool step() try { return loop().step(patience); } catch (const std::system_error& error) {
    thrown_ += error.what();
    return true;
  }

  void interrupt(const Plan& plan) {
    events_at_interruption_ = events_.size();
    interruption_ = "wind_down() at pass " + std::to_string(plan.pass);
    if (plan.victim && *plan.victim < events_.size()) {
      const std::shared_ptr<eventloop::Event>& victim = events_[*plan.victim];
      has_cancelled_ = victim->active();
      if (has_cancelled_) {
        interruption_ = "cancel() of \"" + victim->describe() + "\" and " + interruption_;
        victim->cancel();
      }
    }
    const eventloop::TimePoint too_late = loop().now() + plan.grace + patience;
    loop().wind_down(plan.grace);
    while (step() && loop().now() < too_late) {
    }
    expect(loop().now() < too_late, "it did not end within the grace");
  }

  // Only a hang should use this up, however busy the machine is.
  static constexpr std::chrono::seconds patience{10};

  std::vector<std::shared_ptr<void>> kept_;
  std::optional<eventloop::EventLoop> loop_;
  std::vector<std::shared_ptr<eventloop::Event>> events_;  // Held, or ~Event would hide a leak.
  std::vector<std::function<void()>> checks_;
  std::size_t events_at_interruption_ = 0;
  bool has_cancelled_ = false;
  std::string interruption_;
  std::string thrown_;
  std::string fault_;
};

// Left alone, the scenario must end by itself: that is how we know that every pass has been tried.
inline std::string fault_at_any_pass(const Trial::Scenario& scenario,
                                     eventloop::Duration grace = std::chrono::milliseconds{50}) {
  constexpr int max_passes = 1000;
  for (int pass = 0; pass < max_passes; ++pass) {
    Trial first;
    std::string fault = first.run(scenario, {pass, std::nullopt, grace});
    for (std::size_t i = 0; fault.empty() && i < first.events_at_interruption(); ++i) {
      fault = Trial{}.run(scenario, {pass, i, grace});
    }
    if (!fault.empty() || !first.was_interrupted()) return fault;
  }
  return "left alone, it does not end within 1000 passes";
}
