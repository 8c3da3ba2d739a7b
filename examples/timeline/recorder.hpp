// Runs a program with the probe inside it, and notes what it reports and what it prints.
//
//   const Recording recording = record({"./tour"}, "probe.so");
//
// Reports come by a socket and output by a pipe, so no output can be taken for a report.
#pragma once

#include <variant>

#include "source.hpp"
#include "words.hpp"

namespace timeline {

struct Output {  // A line, or as much of one as came before the next report.
  TimePoint time;
  std::string text;
  bool is_whole = false;
};

struct Interrupt {  // We passed a signal on to the program.
  TimePoint time;
  int signal;
};

using Entry = std::variant<Report, Output, Interrupt>;

struct Recording {
  std::vector<Entry> entries;  // In the order of happening.
  bool is_cut = false;  // There were too many. Only those that end the program were still kept.
  Source source;
  TimePoint end;
  int status = 0;  // As waitpid() gives it.
};

// The process that is recorded is the first to make a loop. For a daemon that is not the one that
// was started, and this waits for it all the same.
Recording record(const std::vector<std::string>& argv, const std::string& probe);

}  // namespace timeline
