#include "narrator.hpp"

#include <algorithm>

#include "ending.hpp"
#include "event_story.hpp"

namespace timeline {
namespace {

std::string capitalised(const std::string& loop_name) { return 'L' + loop_name.substr(1); }

class Narrator {
 public:
  explicit Narrator(const Recording& recording) : recording_(recording) {}
  Run narrate();

 private:
  using Entries = std::vector<Entry>::const_iterator;

  void read_report(const Report& report);
  void read_output(Entries entry);
  void read_trace(const Report& report);
  Step loop_step(const Line& line);
  std::string how_sleep_ended(const Line& line);
  void called();
  void ended();

  void add(Step step);
  Step with_times(Step step) const;
  void advance_to(TimePoint time);
  void go_by(const Report* report);
  std::size_t lane_of(const Report& report, std::uint64_t event);

  const Recording& recording_;
  Run run_;
  const Report* fatal_ = nullptr;

  std::optional<TimePoint> zero_;
  Duration time_{};
  std::size_t loop_ = 0;                           // The last to say anything.
  std::map<std::size_t, Duration> virtual_times_;  // By loop.
  std::map<std::size_t, std::size_t> sleeps_;  // By loop, the step at which it last fell asleep.

  CallStack main_thread_{run_, "main()"};
  std::map<pid_t, CallStack> other_threads_;
  CallStack* loops_thread_ = &main_thread_;
  CallStack* stack_ = &main_thread_;  // Of the thread that the entry at hand comes from ...
  Calls calls_;                       // ... and its real stack, if it has one.

  int loop_count_ = 0;
  std::map<std::pair<int, std::uint64_t>, std::size_t> lanes_;  // By loop and event.
  std::map<std::size_t, EventStory> stories_;                   // By lane.
};

Run Narrator::narrate() {
  for (auto entry = recording_.entries.begin(); entry != recording_.entries.end(); ++entry) {
    run_.is_cut = run_.steps.size() == max_steps;
    if (run_.is_cut) break;
    if (const Report* const report = std::get_if<Report>(&*entry)) {
      read_report(*report);
    } else if (const Interrupt* const interrupt = std::get_if<Interrupt>(&*entry)) {
      advance_to(interrupt->time);
      go_by(nullptr);
      add({.sentence = interrupt_name(interrupt->signal) + " reaches the program."});
    } else {
      read_output(entry);
    }
  }
  run_.is_cut |= recording_.is_cut;
  ended();
  return run_;
}

void Narrator::read_report(const Report& report) {
  // The first Hello is answered slowly, so the clock starts with the line after it.
  if (!zero_ && report.kind == Report::Kind::Trace) zero_ = report.time;
  if (fatal_ == nullptr && report.is_fatal()) fatal_ = &report;
  if (!zero_ || report.is_fatal()) return;
  advance_to(report.time);
  go_by(&report);
  if (report.kind == Report::Kind::Trace) read_trace(report);
  if (report.kind == Report::Kind::Call && !calls_.is_tracing) called();
  if (report.kind == Report::Kind::Hello) {
    lanes_.clear();
    add({.sentence = "The process starts its program afresh."});
  }
}

void Narrator::read_output(Entries entry) {
  // If it went through std::cout, the next report says from where, and exactly when.
  const auto next = std::find_if(entry, recording_.entries.end(), [](const Entry& it) {
    return !std::holds_alternative<Output>(it);
  });
  const Report* report = next == recording_.entries.end() ? nullptr : std::get_if<Report>(&*next);
  if (report != nullptr && report->lines < static_cast<std::size_t>(next - entry)) report = nullptr;

  const auto& output = std::get<Output>(*entry);
  advance_to(report != nullptr ? report->time : output.time);
  go_by(report);
  std::string_view bytes = output.text;
  if (bytes.ends_with('\r')) bytes.remove_suffix(1);
  add({.kind = Kind::Printed,
       .sentence = bytes.empty() ? "A newline is printed." : "Printed: " + readable(bytes, 150),
       .printed = readable(bytes)});
  if (report == nullptr && run_.steps.back().stack.size() == 1) {
    run_.steps.back().stack.push_back({"…", "not known"});
  }
}

void Narrator::read_trace(const Report& report) {
  const TimePoint zero = report.is_virtual ? TimePoint{} : *zero_;
  Line line{readable(report.what.data()), report.pass, report.now - zero};
  if (report.deadline != eventloop::detail::never) line.deadline = report.deadline - zero;
  if (stack_->top() != nullptr) line.held = time_ - run_.steps[stack_->top()->began].time;

  loop_ = lane_of(report, 0);
  loops_thread_ = stack_;
  run_.lanes[loop_].passes = report.pass;
  if (report.is_virtual) virtual_times_[loop_] = line.now;
  if (report.event != 0) {
    const std::size_t lane = lane_of(report, report.event);
    add(stories_.try_emplace(lane, run_, lane).first->second.tell(line, *stack_, calls_));
  } else if (line.what != "made") {
    add(loop_step(line));
  }
}

Step Narrator::loop_step(const Line& line) {
  const Lane& loop = run_.lanes[loop_];
  std::string action;
  if (line.what == "sleeps") {
    sleeps_[loop_] = run_.steps.size();
    action = " has nothing ready, so it falls asleep in the kernel.";
  } else if (line.what.starts_with("slept")) {
    action = how_sleep_ended(line);
  } else {
    calls_.entry = "~EventLoop()";
    action = line.pass == 0 ? " is destroyed before its first pass" : " is destroyed";
    action += ", and cancels the events that are left in it.";
  }
  stack_->enter({.loop = loop_, .pass = line.pass, .is_asleep = line.what == "sleeps"}, calls_);
  return {.lane = loop_, .sentence = capitalised(loop.name) + action};
}

std::string Narrator::how_sleep_ended(const Line& line) {
  Step& sleep = run_.steps.at(sleeps_[loop_]);
  const Duration jump = line.now - sleep.virtual_time.value_or(line.now);
  if (jump == Duration::zero()) {
    return " is woken by " + line.after("woken by ") + ". It slept for " +
           in_words(time_ - sleep.time) + ", using no CPU.";
  }
  // Only now can we tell that there was no sleep.
  Lane& loop = run_.lanes[loop_];
  loop.activity[sleeps_[loop_]] = Activity::Jumping;
  sleep.stack.back().note = "";
  sleep.sentence = capitalised(loop.name) + " has nothing ready. On virtual time it need not wait.";
  return "’s clock jumps " + in_words(jump) + " ahead. No real time passes.";
}

// The first call that a tick() or a trigger() makes shares its step.
void Narrator::called() {
  const Level* const level = stack_->top();
  if (level == nullptr || !level->is_running || !level->callback) return;
  const std::string& function = level->callback->function;
  std::string action = "calls your " + (function == "lambda" ? "callback" : function) + '.';
  Kind kind = Kind::Other;
  if (level->began + 1 == run_.steps.size()) {
    kind = run_.steps.back().kind;
    run_.steps.pop_back();
    const std::string caller =
        function.ends_with("::" + level->method) ? "the loop" : level->method;
    action = (kind == Kind::Tick ? "has its turn: " : "is triggered: ") + caller + ' ' + action +
             " Nothing else in this loop can run until that returns.";
  }
  add({.kind = kind,
       .lane = level->event,
       .sentence = run_.quoted(level->event) + ' ' + action,
       .state = State::Running});
}

void Narrator::ended() {
  fatal_ = fatal_report(recording_);
  go_by(nullptr);
  advance_to(fatal_ != nullptr ? fatal_->time : recording_.end);
  add_ending(run_, recording_, with_times({}), *stack_);
}

void Narrator::add(Step step) {
  stack_->describe(step, calls_.own);
  stack_->note_activity();
  run_.steps.push_back(with_times(std::move(step)));
}

Step Narrator::with_times(Step step) const {
  const Level* const top = step.lane == program_lane ? stack_->top() : nullptr;
  const auto clock = virtual_times_.find(top != nullptr ? top->loop : loop_);
  if (clock != virtual_times_.end()) step.virtual_time = clock->second;
  step.time = time_;
  return step;
}

void Narrator::advance_to(TimePoint time) {
  if (zero_) time_ = std::max(time_, time - *zero_);
}

// Takes the thread and its stack from the report. With none, the last loop's is the best guess.
void Narrator::go_by(const Report* report) {
  calls_ = {};
  if (report == nullptr) report = fatal_;  // The program gets no further than that.
  if (report == nullptr) {
    loops_thread_->leave_unless_busy();
    stack_ = loops_thread_->top() != nullptr ? loops_thread_ : &main_thread_;
    return;
  }
  stack_ = &main_thread_;
  if (report->thread != report->process) {
    const std::string name = "thread " + std::to_string(other_threads_.size() + 2);
    stack_ = &other_threads_.try_emplace(report->thread, run_, name).first->second;
  }
  calls_ = recording_.source.calls_in(*report);
  if (!calls_.is_tracing) stack_->follow(calls_);
  // The event that threw is over, and the exception is on its way out of run().
  Level* const top = stack_->top();
  const bool is_uncaught = report->kind == Report::Kind::Uncaught;
  if (is_uncaught && top != nullptr && !top->is_running) top->method = "";
}

std::size_t Narrator::lane_of(const Report& report, std::uint64_t event) {
  const auto [entry, is_new] = lanes_.try_emplace({report.loop, event}, run_.lanes.size());
  if (is_new && event == 0) {
    run_.lanes.push_back({.name = "loop " + std::to_string(++loop_count_),
                          .loop = entry->second,
                          .remark = report.is_virtual ? "virtual time" : "",
                          .is_virtual = report.is_virtual});
  } else if (is_new) {
    const std::string name = '#' + std::to_string(event) + ' ' + readable(report.name.data(), 80);
    run_.lanes.push_back({.name = name, .loop = loop_, .number = event});
  }
  return entry->second;
}

}  // namespace

Run narrate(const Recording& recording) { return Narrator{recording}.narrate(); }

}  // namespace timeline
