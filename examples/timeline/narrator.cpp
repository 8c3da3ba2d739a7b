#include "narrator.hpp"

#include <algorithm>
#include <utility>

#include "ending.hpp"
#include "event_story.hpp"
#include "stall.hpp"

namespace timeline {
namespace {

using Is = Report::Kind;
using What = TraceFact::What;

std::string capitalised(const Lane& loop) { return 'L' + loop.name.substr(1); }

class Narrator {
 public:
  explicit Narrator(const Recording& recording) : recording_(recording) {}

  Run narrate() {
    for (const Entry& entry : recording_.entries) {
      if (run_.steps.size() < max_steps) catch_up_with(entry);
      run_.is_cut = run_.steps.size() == max_steps;
      if (run_.is_cut) break;
      read(entry);
    }
    run_.is_cut |= recording_.is_cut;
    is_dying_ = recording_.fatal.has_value();
    go_by({});
    advance_to(is_dying_ ? recording_.fatal->time : recording_.end);
    add_ending(run_, recording_, with_times({}), *stack_);
    return run_;
  }

 private:
  // ---- Where and when an entry is.

  // Moves to its thread and its time. A long silence on the way there is a stall.
  void catch_up_with(const Entry& entry) {
    const Is before = std::exchange(last_kind_, entry.kind);
    if (before == Is::Print && entry.kind == Is::Output) return;  // We are there already.
    // The first Hello is answered slowly, so the clock starts with the fact after it.
    if (!zero_ && entry.kind == Is::Trace) zero_ = entry.time;
    go_by(entry);
    const bool is_running = stack_->top() != nullptr && stack_->top()->is_running;
    // Half a line waits in stdout's buffer until the next report, so it is older than it seems.
    if (is_running && entry.is_half_a_line()) return;
    advance_to(entry.time);
    if (is_running && !is_dying_ && time_ - stack_->last_step_time > long_turn) stalled(entry);
    stack_->note_calls();
    is_dying_ |= entry.is_fatal();
  }

  // Takes the thread and its stack from the report. With none, the last loop's is the best guess.
  void go_by(const Report& entry) {
    const Report& report = is_dying_ && entry.thread == 0 ? *recording_.fatal : entry;
    if (report.thread == 0) {
      loops_thread_->leave_unless_busy();
      stack_ = loops_thread_->top() != nullptr ? loops_thread_ : &thread_of(report);
      stack_->real = {};
      return;
    }
    stack_ = &thread_of(report);
    stack_->follow(source_.calls_in(report));
    // The event that threw is over, and the exception is on its way out of run().
    Level* const top = stack_->top();
    if (report.kind == Is::Uncaught && top != nullptr && !top->is_running) top->method = "";
  }

  CallStack& thread_of(const Report& report) {
    if (report.thread == report.process) return main_thread_;
    const std::string name = join("thread ", other_threads_.size() + 2);
    return other_threads_.try_emplace(report.thread, run_, name).first->second;
  }

  void advance_to(TimePoint time) {
    if (zero_) time_ = std::max(time_, time - *zero_);
  }

  std::size_t lane_of(const Report& report, std::uint64_t event) {
    const auto [entry, is_new] = lanes_.try_emplace({report.fact.loop, event}, run_.lanes.size());
    if (is_new && event == 0) {
      run_.lanes.push_back({.name = join("loop ", ++loop_count_), .loop = entry->second});
    } else if (is_new) {
      const std::string name = join('#', event, ' ', readable(report.name.data(), 80));
      const int line = stack_->real.own.empty() ? 0 : stack_->real.own.back().line;
      run_.lanes.push_back({.name = name, .loop = loop_, .number = event, .added_at = line});
      if (loop_ > 1) run_.lanes.back().of_loop = " of " + run_.lanes[loop_].name;
    }
    return entry->second;
  }

  // ---- What it says.

  void read(const Entry& next) {
    const bool begins_coroutine = next.running_task != 0 && follow_task(next);
    if (next.kind == Is::Trace) read_trace(next);
    if (next.kind == Is::Output) read_output(next.output);
    if (next.kind == Is::Call) called(next, begins_coroutine);
    if (next.kind == Is::Trick) add({Kind::Trick, {}, join("Bad luck: ", next.quote.data(), '.')});
    if (next.kind == Is::Interrupt) {
      add({.sentence = interrupt_name(next.signal) + " reaches the program."});
    }
    if (next.kind == Is::Hello) lanes_.clear();  // After an exec, the numbers begin again.
  }

  // Notes which task runs, and which of its coroutines are paused. True if it has one more.
  bool follow_task(const Report& report) {
    Level* const level = stack_->top();
    if (level == nullptr || !level->is_running || report.fact.what == What::Tick) return false;
    while (level->actor != 0 && run_.lanes[level->actor].number != report.running_task) {
      level->actor = run_.lanes[level->actor].parent;
    }
    if (stack_->real.own.size() == level->below.size()) level->above.clear();  // It has paused.
    Lane& task = run_.lanes[level->actor];
    task.paused[run_.steps.size()] = source_.chain_in(report, report.fact.what != What::Ticked);
    return std::exchange(task.depth, report.depth) < report.depth;
  }

  void read_output(std::string_view bytes) {
    const bool is_whole = bytes.ends_with('\n');
    if (is_whole) bytes.remove_suffix(bytes.ends_with("\r\n") ? 2 : 1);
    add({.kind = Kind::Printed,
         .sentence = bytes.empty() ? "A newline is printed." : "Printed: " + readable(bytes, 150),
         .printed = readable(bytes) + (is_whole ? "\n" : "")});
    std::vector<Frame>& frames = run_.steps.back().stack;
    if (stack_->real.own.empty() && frames.size() == 1) frames.push_back({"…", "not known"});
  }

  void read_trace(const Report& report) {
    const TraceFact& fact = report.fact;
    const Duration now = fact.now - (fact.is_virtual ? TimePoint{} : *zero_);
    loop_ = lane_of(report, 0);
    loops_thread_ = stack_;
    if (fact.is_virtual) run_.lanes[loop_].virtual_time = now;
    const bool begins_pass = std::exchange(run_.lanes[loop_].passes, fact.pass) != fact.pass;
    if (begins_pass && stack_->real.loops > 0) stack_->enter({loop_, fact.pass});

    if (report.event != 0) {
      const std::size_t lane = lane_of(report, report.event);
      const int paused_at = run_.lanes[lane].pause().line;
      add(step_of_event(run_, lane, report, now, *stack_), lane);
      if (paused_at != 0 && fact.what != What::Held) run_.steps.back().line = paused_at;
    } else if (fact.what != What::LoopMade) {
      const std::string action = what_the_loop_does(report);
      stack_->enter({.loop = loop_, .pass = fact.pass, .is_asleep = fact.what == What::Sleeps});
      add({.sentence = capitalised(run_.lanes[loop_]) + action}, loop_);
    }
  }

  std::string what_the_loop_does(const Report& report) {
    Lane& loop = run_.lanes[loop_];
    const What what = report.fact.what;
    if (what == What::LoopDestroyed) {
      stack_->real.entry = "~EventLoop()";
      return join(" is destroyed", loop.passes == 0 ? " before its first pass" : "",
                  ", and cancels the events that are left in it.");
    }
    if (what == What::Sleeps) return " has nothing ready, so it falls asleep in the kernel.";
    Step& sleep = run_.steps.at(loop.last_step.value_or(0));
    if (loop.virtual_time == sleep.virtual_time) {
      return join(" is woken by ", report.quote.data(), ". It slept for ",
                  in_words(time_ - sleep.time), ", using no CPU.");
    }
    // Only now can we tell that there was no sleep.
    loop.activity[*loop.last_step] = Activity::Jumping;
    sleep.stack.back().note = "";
    sleep.sentence = capitalised(loop) + " has nothing ready. On virtual time it need not wait.";
    return "’s clock jumps " + in_words(*loop.virtual_time - sleep.clock()) +
           " ahead. No real time passes.";
  }

  // The first call that a tick() or a trigger() makes shares its step.
  void called(const Report& report, bool begins_coroutine) {
    Level* const level = stack_->top();
    if (level == nullptr || !level->is_running || level->above.size() != 1) return;
    const std::string function = level->above[0].function;
    std::string action = "calls your " + (function == "lambda" ? "callback" : function) + '.';
    if (report.running_task != 0) {
      const Chain pause = source_.chain_in(report);
      // The library also calls a coroutine's code to make its frame, and to destroy it.
      if (pause.line == 0 || !pause.awaited.empty()) return;
      if (!begins_coroutine) level->above[0].line = stack_->real.own.back().line = pause.line;
      action = (begins_coroutine ? "starts " + function : "resumes " + pause.where) + pause.awaiter;
      action += level->actor == level->event ? "." : ", for " + run_.quoted(level->actor) + '.';
    }
    Kind kind = Kind::Other;
    if (level->began + 1 == run_.steps.size() && run_.steps.back().stack.back().line == 0) {
      kind = run_.steps.back().kind;
      run_.steps.pop_back();
      if (report.running_task != 0) follow_task(report);
      action = join(kind == Kind::Tick ? "has its turn: " : "is triggered: ",
                    function.ends_with("::" + level->method) ? "the loop" : level->method, ' ',
                    action, " Nothing else in this loop can run until that ",
                    report.running_task != 0 ? "pauses or returns." : "returns.");
    }
    add({kind, State::Running, action}, level->event);
  }

  void stalled(const Entry& entry) {
    const Entry* const end = &recording_.entries.back() + 1;
    const Entry* const next = std::find_if(
        &entry, end, [&](const Entry& it) { return it.thread != 0 && &thread_of(it) == stack_; });
    const Level& level = *stack_->top();
    const Stall stall = find_stall(level, next != end ? *next : Entry{}, source_);

    // A line that keeps calling the program's functions is reported again and again.
    const Step& last = run_.steps.back();
    const bool goes_on =
        last.held.first != 0 && last.lane == level.event && last.line == stall.line;
    if (goes_on) run_.steps.pop_back();
    if (!goes_on) stall_began_ = stack_->last_step_time;
    const Calls real = std::exchange(stack_->real, {stall.calls});
    const std::string how = in_words(time_ - stall_began_) + stall.place;
    add({Kind::Stall, State::Running, "holds the loop for " + how + ". Nothing else can run."},
        level.event);
    run_.steps.back().line = stall.line;
    run_.steps.back().held = stall.lines;
    stack_->note_blocked();
    stack_->real = real;
  }

  // An event's sentence goes on from its name.
  void add(Step step, std::size_t lane = program_lane) {
    step.lane = lane;
    if (run_.lanes[lane].is_event()) step.sentence = run_.quoted(lane) + ' ' + step.sentence;
    run_.lanes[lane].last_step = run_.steps.size();
    if (const Level* const outer = stack_->frozen()) {
      const Lane& loop = run_.lanes[outer->loop];
      if (step.lane == loop_ || loop.activity.rbegin()->second != Activity::Frozen) {
        step.sentence += join(' ', capitalised(loop), " is frozen, because ",
                              run_.quoted(outer->event), " runs this loop inside it.");
      }
    }
    stack_->describe(step);
    stack_->note_activity();
    stack_->last_step_time = time_;
    run_.steps.push_back(with_times(std::move(step)));
  }

  Step with_times(Step step) const {
    const Level* const top = step.lane == program_lane ? stack_->top() : nullptr;
    const std::size_t loop = step.lane != program_lane ? run_.lanes[step.lane].loop : loop_;
    step.virtual_time = run_.lanes[top != nullptr ? top->loop : loop].virtual_time;
    step.time = time_;
    return step;
  }

  const Recording& recording_;
  const Source& source_ = recording_.source;
  Run run_;
  Is last_kind_ = Is::Hello;
  bool is_dying_ = false;  // The program gets no further than its fatal report.

  std::optional<TimePoint> zero_;
  Duration time_{};
  Duration stall_began_{};

  CallStack main_thread_{run_, "main()"};
  std::map<pid_t, CallStack> other_threads_;
  CallStack* loops_thread_ = &main_thread_;
  CallStack* stack_ = &main_thread_;  // Of the thread that the entry at hand comes from.

  std::size_t loop_ = 0;  // The last to say anything.
  int loop_count_ = 0;
  std::map<std::pair<int, std::uint64_t>, std::size_t> lanes_;  // By loop and event.
};

}  // namespace

Run narrate(const Recording& recording) { return Narrator{recording}.narrate(); }

}  // namespace timeline
