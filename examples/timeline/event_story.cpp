#include "event_story.hpp"

namespace timeline {
namespace {

using What = TraceFact::What;
using Answer = TraceFact::Answer;

// Tells one fact. Each sentence goes on from the event's name.
struct Teller {
  Run& run;
  std::size_t index;
  const Report& report;
  Duration now;
  CallStack& stack;
  Lane& lane = run.lanes[index];
  const Step last = lane.last_step ? run.steps[*lane.last_step] : Step{.state = State::Running};
  const std::string quote = readable(report.quote.data(), 150);
  const Chain pause = lane.pause();
  const std::size_t actor =
      stack.top() != nullptr && !stack.top()->method.empty() ? stack.top()->actor : 0;

  Step tell() {
    switch (report.fact.what) {
      case What::Added:
        return added();
      case What::Woken:
        return woken();
      case What::Tick:
        return ticking();
      case What::Ticked:
        return ticked();
      case What::Trigger:
        enter("trigger()", true);
        return {Kind::Trigger, State::Running, "is triggered: trigger() hands over the result."};
      case What::Held:
        if (stack.is_running(index)) stack.note_blocked();
        return {Kind::Stall, State::Running,
                "gives the loop back after " + in_words(report.fact.held) +
                    ". Whatever came due meanwhile is late."};
      case What::Cancelled:
        return cancelled();
      case What::ToldToWindDown:
        return as_before(
            "is told to wind down: to finish what it has begun, and begin nothing new.");
      case What::CutOff:
        return as_before("is cut off: the grace is up, so it must end now, finished or not.");
      case What::Threw:
        return threw();
      default:
        if (lane.was_added) enter("cleanup()", false);
        lane.paused[run.steps.size()] = {};
        return {Kind::Cleanup, State::Over, "is cleaned up, and the loop lets go of it."};
    }
  }

  Step added() {
    lane.was_added = true;
    // What the library adds on an event's behalf belongs to that event's co_await, or its add().
    const bool is_a_part = actor != 0 && stack.real.own.size() == stack.top()->below.size();
    const Lane& owner = run.lanes[actor];
    if (is_a_part) lane.added_at = owner.pause().line != 0 ? owner.pause().line : owner.added_at;
    if (report.is_branch) lane.parent = actor;
    if (lane.is_cancelled) return {Kind::Added, State::Ready, "is added, already cancelled."};
    const std::string opening = "is added" + (is_a_part ? by_whom(" by ") : "") + '.';
    return waiting(Kind::Added, opening + (report.is_task ? " Its coroutine has not begun." : ""));
  }

  Step woken() const {
    Step step{Kind::Woken, stack.is_running(index) ? State::Running : State::Ready,
              "is woken by " + quote + by_whom(" from ")};
    if (last.due && *last.due <= now) step.due = last.due;
    const Duration late = now - step.due.value_or(now);
    if (late >= noticeably_late) step.sentence += ", " + in_words(late) + " late";
    step.sentence += ", and joins the queue of ready events.";
    return step;
  }

  Step ticking() {
    enter("tick()", true);
    // Nothing woke it, so it was ready all along, as one that waits for a disk file always is.
    if (last.state == State::Waiting) {
      run.steps[*lane.last_step].state = State::Ready;
      run.steps[*lane.last_step].sentence += " The loop keeps it ready all the same.";
    }
    return {Kind::Tick, State::Running, "has its turn: the loop calls its tick()."};
  }

  Step ticked() {
    enter("", false);
    if (lane.is_cancelled) {
      return {Kind::Other, State::Ready,
              "returns from the same tick(). It is cancelled, so only its cleanup is left."};
    }
    if (report.fact.answer == Answer::Done) {
      return {Kind::Other, State::Running, "returns from tick(), and answers that it is done."};
    }
    const std::string pauses = "pauses " + pause.where + pause.awaiter + ", and tick() returns.";
    Step step = waiting(Kind::Other, pause.line ? pauses : "returns from tick(), and is not done.");
    step.caption = pause.line != 0 && pause.awaited.empty() ? "Next" : pause.awaited;
    return step;
  }

  Step cancelled() {
    lane.is_cancelled = true;
    if (stack.is_running(index)) {
      return {Kind::Stopped, State::Running,
              "is cancelled while it runs. This tick() goes on to its end, and is the last."};
    }
    const Lane& parent = run.lanes[lane.parent];
    const std::size_t cause = parent.is_cancelled ? lane.parent : actor;
    const bool has_lost = lane.parent != 0 && actor != lane.parent;
    std::string how = by_whom(" by ");
    if (has_lost) how += ", whose end decides the " + parent.pause().awaited;
    if (parent.is_cancelled) how = " along with " + run.quoted(cause) + ", which awaits it";
    if (lane.parent != 0) lane.paused[run.steps.size()] = {};  // Any other waits for its cleanup.
    std::string effect = "No more of its callbacks will run: only its cleanup is left.";
    if (pause.line != 0) effect = "That destroys " + pause.where + ", with its locals.";
    Step step{Kind::Stopped, State::Ready, "is cancelled" + how + ". " + effect};
    if (cause != 0) step.caption = join("cancelled by #", run.lanes[cause].number);
    return step;
  }

  Step threw() const {
    const std::string call =
        lane.was_added && stack.top() != nullptr ? stack.top()->entry : "add()";
    return {Kind::Stopped, State::Running,
            "throws “" + quote + "”. That ends the event, and the exception goes on out of " +
                call + '.'};
  }

  // What start() or tick() has answered, other than "done".
  Step waiting(Kind kind, const std::string& opening) const {
    const bool is_again = report.fact.answer == Answer::Again;
    const TimePoint deadline = std::max(report.fact.deadline, TimePoint{});
    Step step{kind, State::Waiting, opening + " It waits for ", quote};
    if (deadline != TimePoint::max()) step.due = now + (deadline - report.fact.now);
    if (is_again && !step.due) return {kind, State::Ready, step.sentence + "the next pass."};
    step.sentence += step.wait_from(now);
    step.sentence += is_again ? ", which on virtual time is what again() means." : ".";
    return step;
  }

  Step as_before(const std::string& sentence) const {
    return {Kind::Other, last.state, sentence, last.waits_for, last.due, last.caption};
  }

  std::string by_whom(const char* by) const { return actor != 0 ? by + run.quoted(actor) : ""; }

  void enter(const std::string& method, bool runs) {
    stack.enter({lane.loop, report.fact.pass, index, method, runs});
  }
};

}  // namespace

Step step_of_event(Run& run, std::size_t lane, const Report& report, Duration now,
                   CallStack& stack) {
  return Teller{run, lane, report, now, stack}.tell();
}

}  // namespace timeline
