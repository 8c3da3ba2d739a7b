#include "ending.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>

namespace timeline {
namespace {

std::string signal_name(int signal) {
  const char* const name = ::sigabbrev_np(signal);
  return name != nullptr ? std::string{"SIG"} + name : "signal " + std::to_string(signal);
}

// Sets the run's few words too.
std::string how_it_ended(Run& run, const Recording& recording) {
  if (WIFEXITED(recording.status)) {
    run.ending = "exit code " + std::to_string(WEXITSTATUS(recording.status));
    run.ended_well = WEXITSTATUS(recording.status) == 0 && !run.is_cut;
    return "The program ends, with " + run.ending + '.';
  }
  const std::optional<Report>& fatal = recording.fatal;
  if (fatal && fatal->kind == Report::Kind::Uncaught) {
    run.ending = "uncaught exception";
    const std::string what = readable(fatal->quote.data(), 150);
    return "Nothing catches the exception “" + what + "”, so it ends the whole program.";
  }
  const int signal = WTERMSIG(recording.status);
  const auto is_it = [&](const Entry& entry) { return entry.signal == signal; };
  if (std::any_of(recording.entries.begin(), recording.entries.end(), is_it)) {
    run.ending = "ended by " + interrupt_name(signal);
    return interrupt_name(signal) + " ends the program.";
  }
  run.ending = (fatal ? "crashed with " : "killed by ") + signal_name(signal);
  return (fatal ? "The program crashes with " : "The program is killed by ") + signal_name(signal) +
         " (" + ::strsignal(signal) + ").";
}

std::string what_it_was_doing(const Run& run, Duration time, CallStack& stack) {
  const Level* const level = stack.top();
  if (level == nullptr) return "";
  const Duration spent = time - run.steps[level->began].time;
  if (level->is_asleep) {
    return " The loop had been asleep for " + in_words(spent) + ", with events still to wait for.";
  }
  if (!level->is_running) return "";
  if (spent > long_turn) stack.note_blocked();
  return ' ' + run.quoted(level->event) + " had been running for " + in_words(spent) + '.';
}

std::string loop_that_never_ran(Run& run) {
  for (const Step& step : run.steps) {
    const Lane& loop = run.lanes[run.lanes[step.lane].loop];
    if (step.kind != Kind::Added || loop.passes > 0) continue;
    run.ending += ", but a loop never ran";
    run.ended_well = false;
    return " But " + loop.name + " had events and never made a pass: is run() missing?";
  }
  return "";
}

}  // namespace

std::string interrupt_name(int signal) { return signal == SIGINT ? "Ctrl-C" : signal_name(signal); }

void add_ending(Run& run, const Recording& recording, Step end, CallStack& stack) {
  end.sentence = how_it_ended(run, recording);
  if (run.is_cut) {
    const std::string count = std::to_string(run.steps.size()) + " steps";
    end.sentence = "The drawing is cut here, at " + count + ". The run went on for " +
                   in_words(end.time - run.steps.back().time) + " more. " + end.sentence;
    run.ending = "cut at " + count + "; later " + run.ending;
    end.time = run.steps.back().time;  // What the page says of each event holds only up to here.
    end.virtual_time = run.steps.back().virtual_time;
    stack.leave_all();
  }
  end.sentence += what_it_was_doing(run, end.time, stack);
  if (run.ended_well) end.sentence += loop_that_never_ran(run);
  end.kind = run.ended_well ? Kind::Cleanup : Kind::Stopped;

  if (recording.fatal || stack.top() != nullptr) stack.describe(end);
  run.steps.push_back(end);
}

}  // namespace timeline
