#include "event_story.hpp"

namespace timeline {
namespace {

Step step_of(Kind kind, State state, const std::string& sentence) {
  return {.kind = kind, .sentence = sentence, .state = state};
}

// The line ends like "waits for its output or 2 s", where the last of these is the deadline.
Step waiting(Kind kind, const std::string& opening, const Line& line) {
  const std::string waits = line.after("waits for ");
  if (waits == "the next pass" && !line.deadline) {
    return step_of(kind, State::Ready, opening + " It is ready for the next pass.");
  }
  Step step = step_of(kind, State::Waiting, opening + " It waits for ");
  step.due = line.deadline;
  step.waits_for = waits;
  if (line.deadline) {
    const std::size_t last_or = waits.rfind(" or ");
    step.waits_for = last_or == std::string::npos ? "" : waits.substr(0, last_or);
  }
  step.sentence += step.waits_for;
  if (line.deadline && !step.waits_for.empty()) step.sentence += " or ";
  if (line.deadline) step.sentence += in_words(std::max(*line.deadline, line.now) - line.now);
  if (waits == "the next pass") step.sentence += ", which on virtual time is what again() means";
  step.sentence += '.';
  return step;
}

}  // namespace

std::string Line::after(std::string_view marker) const {
  const std::size_t place = what.find(marker);
  return place == std::string::npos ? "" : what.substr(place + marker.size());
}

Step EventStory::tell(const Line& line, CallStack& stack, const Calls& calls) {
  const std::string& what = line.what;
  const bool is_running = stack.is_running(lane_);
  const auto enter = [&](std::size_t event, const std::string& method, bool runs) {
    stack.enter({run_.lanes[lane_].loop, line.pass, event, method, runs}, calls);
  };

  Step step;
  if (what.starts_with("added")) {
    step = added(line, stack.top(), calls);
  } else if (what.starts_with("woken")) {
    step = woken(line, is_running);
    if (what != "woken by wake()") enter(0, "", false);
  } else if (what == "tick") {
    step = ticking();
    enter(lane_, "tick()", true);
  } else if (what.starts_with("ticked")) {
    step = ticked(line);
    enter(lane_, "", false);
  } else if (what == "trigger") {
    step = step_of(Kind::Trigger, State::Running, "is triggered: trigger() hands over the result.");
    enter(lane_, "trigger()", true);
  } else if (what.starts_with("held")) {
    step = step_of(
        Kind::Other, State::Running,
        "has held the loop for " + in_words(line.held) + ". Whatever came due meanwhile is late.");
    if (is_running) stack.note_blocked();
  } else if (what == "cancelled") {
    step = cancelled(is_running);
  } else if (what == "told to wind down") {
    step = told_to_wind_down();
  } else if (what.starts_with("threw")) {
    step = threw(line, stack.top(), calls);
  } else {
    step = step_of(Kind::Cleanup, State::Over, "is cleaned up, and the loop lets go of it.");
    if (!threw_in_add_) enter(lane_, "cleanup()", false);
  }
  step.lane = lane_;
  step.sentence = run_.quoted(lane_) + ' ' + step.sentence;
  last_step_ = run_.steps.size();
  return step;
}

Step EventStory::added(const Line& line, const Level* top, const Calls& calls) {
  if (!calls.own.empty()) run_.lanes[lane_].added_at = calls.own.back().line;
  // What the library adds on an event's behalf belongs to that event's line.
  const bool is_a_part = top != nullptr && top->event != 0 && calls.own.size() == top->below.size();
  if (is_a_part) run_.lanes[lane_].added_at = run_.lanes[top->event].added_at;
  if (is_cancelled_) return step_of(Kind::Added, State::Ready, "is added, already cancelled.");
  return waiting(Kind::Added,
                 is_a_part ? "is added by " + run_.quoted(top->event) + '.' : "is added.", line);
}

Step EventStory::woken(const Line& line, bool is_running) const {
  const std::string cause = line.after("woken by ");
  Step step =
      step_of(Kind::Woken, is_running ? State::Running : State::Ready, "is woken by " + cause);
  if (last_step_ && cause == "its deadline") step.due = run_.steps[*last_step_].due;
  const bool is_late = step.due && line.now - *step.due >= noticeably_late;
  if (is_late) step.sentence += ", " + in_words(line.now - *step.due) + " late";
  step.sentence += ", and joins the queue of ready events.";
  return step;
}

Step EventStory::ticking() {
  // Nothing woke it, so it was ready all along, as one that waits for a disk file always is.
  if (last_step_ && run_.steps[*last_step_].state == State::Waiting) {
    run_.steps[*last_step_].state = State::Ready;
    run_.steps[*last_step_].sentence += " The loop keeps it ready all the same.";
  }
  return step_of(Kind::Tick, State::Running, "has its turn: the loop calls its tick().");
}

Step EventStory::ticked(const Line& line) const {
  if (is_cancelled_) {
    return step_of(Kind::Other, State::Ready,
                   "returns from the same tick(). It is cancelled, so only its cleanup is left.");
  }
  if (line.what == "ticked, done") {
    return step_of(Kind::Other, State::Running,
                   "returns from tick(), and answers that it is done.");
  }
  return waiting(Kind::Other, "returns from tick(), and is not done.", line);
}

Step EventStory::cancelled(bool is_running) {
  is_cancelled_ = true;
  if (is_running) {
    return step_of(Kind::Stopped, State::Running,
                   "is cancelled while it runs. This tick() goes on to its end, and is the last.");
  }
  return step_of(Kind::Stopped, State::Ready,
                 "is cancelled. No more of its callbacks will run: only its cleanup is left.");
}

Step EventStory::told_to_wind_down() const {
  const Step last = last_step_ ? run_.steps[*last_step_] : Step{.state = State::Running};
  return {.sentence = "is told to wind down: to finish what it has begun, and begin nothing new.",
          .state = last.state,
          .waits_for = last.waits_for,
          .due = last.due};
}

Step EventStory::threw(const Line& line, const Level* top, const Calls& calls) {
  threw_in_add_ = top == nullptr || top->event != lane_;
  if (threw_in_add_ && !calls.own.empty()) run_.lanes[lane_].added_at = calls.own.back().line;
  return step_of(Kind::Stopped, State::Running,
                 "throws “" + readable(line.after("threw: "), 150) +
                     "”. That ends the event, and the exception goes on out of " +
                     (threw_in_add_ ? "add()" : top->entry) + '.');
}

}  // namespace timeline
