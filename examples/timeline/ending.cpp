#include "ending.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "eventloop/system/signals.hpp"

namespace timeline {
namespace {

using eventloop::detail::signal_name;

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
    return "Nothing catches “" + readable(fatal->quote.data(), 150) + "”, so it ends the program.";
  }
  const int signal = WTERMSIG(recording.status);
  const auto is_it = [&](const Entry& entry) { return entry.signal == signal; };
  if (std::any_of(recording.entries.begin(), recording.entries.end(), is_it)) {
    run.ending = "ended by " + interrupt_name(signal);
    return interrupt_name(signal) + " ends the program.";
  }
  run.ending = (fatal ? "crashed with " : "killed by ") + signal_name(signal);
  return join("The program ", fatal ? "has " : "is ", run.ending, " (", ::strsignal(signal), ").");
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
  end.kind = run.ended_well ? Kind::Cleanup : Kind::Stopped;

  if (recording.fatal || stack.top() != nullptr) stack.describe(end);
  run.steps.push_back(end);
}

}  // namespace timeline
