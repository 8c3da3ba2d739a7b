// Runs a program with the probe inside it, and notes what it reports and what it prints.
//
//   const Recording recording = record(argv, "build/g++-debug/examples/timeline");
//
// Reports come by a socket and output by a pipe, so no output can be taken for a report. This uses
// no EventLoop: with LOOP=mine that would be the very loop that is being debugged.
#pragma once

#include <optional>

#include "source.hpp"
#include "words.hpp"

namespace timeline {

// A report, a signal that we passed on, or a line of output: as much of one as came before the
// next report.
struct Entry : Report {
  std::string output{};  // With its newline, if it has one.
  int signal = 0;

  bool is_half_a_line() const { return kind == Kind::Output && !output.ends_with('\n'); }
};

struct Recording {
  std::vector<Entry> entries;  // In the order of happening.
  bool is_cut = false;  // There were too many. Only those that end the program were still kept.
  std::optional<Report> fatal;  // The first of an uncaught exception or a crash.
  Source source;
  TimePoint end;
  int status = 0;  // As waitpid() gives it.
};

// The process that is recorded is the first to make a loop. For a daemon that is not the one that
// was started, and this waits for it all the same. `folder` holds the probe.
Recording record(char** argv, const std::string& folder);

}  // namespace timeline
