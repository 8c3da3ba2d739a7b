#include "check.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <fstream>

// A note is written at once, so that it outlives a crash.
void note(const std::string& what) {
  static int count = 0;
  const bool is_endless = ++count > 16;
  ::dprintf(notes_descriptor, "%s\n", is_endless ? "... and so on" : what.c_str());
  if (is_endless) ::_exit(0);
}

void note(const std::string& name, long count) { note(name + ": " + std::to_string(count)); }

void note_whether(const std::string& name, bool fact) { note(name + (fact ? ": yes" : ": no")); }

void note_passes(const std::string& name, EventLoop& loop) {
  long passes = 1;
  while (loop.step()) ++passes;
  note("passes for " + name, passes);
}

void note_step(EventLoop& loop) {
  note("pass");
  loop.step(0s);
}

void note_exception(const std::function<void()>& action) {
  try {
    action();
    note("no exception");
  } catch (const std::exception& error) {
    const std::string what = error.what();
    note("caught: " + what.substr(0, std::min<std::size_t>(what.find(':'), 31)));
  } catch (int number) {
    note("caught", number);
  }
}

void note_trace(const std::function<void()>& program) {
  const Fd real_stderr{::dup(STDERR_FILENO)};
  ::dup2(::memfd_create("trace", 0), STDERR_FILENO);
  ::setenv("EVENTLOOP_TRACE", "1", 1);
  program();
  std::ifstream trace{"/proc/self/fd/2"};
  ::dup2(real_stderr.get(), STDERR_FILENO);
  for (std::string line; std::getline(trace, line);) {
    const std::string step = line.substr(line.rfind("| ") + 2);
    const std::string word = step.substr(0, step.find_first_of(" ,:"));
    if (word != "held") note(word);  // That one depends on how busy the machine is.
  }
}

Answer answering(const Next& next) {
  return [next](Event&) { return next; };
}

Answer noting(const std::string& what, const Next& next) {
  return [what, next](Event&) {
    note(what);
    return next;
  };
}

Script noisy(const std::string& name, const Next& first) {
  Script script;
  script.start = answering(first);
  script.tick = noting("tick " + name);
  script.trigger = [name] { note("trigger " + name); };
  script.cleanup = [name] { note("cleanup " + name); };
  return script;
}
