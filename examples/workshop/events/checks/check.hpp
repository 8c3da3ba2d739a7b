// What the checks are written with. Each check runs in a process and a folder of its own, first as
// usual and then with bad luck, and ends at the first thing that is wrong.
//
//   {"A missing file is an error.", [] {
//      ...
//      expect(error == ENOENT, "The callback was told of no error.");
//    }},
#pragma once

#include <set>

#include "examples/workshop/events/given.hpp"
#include "tests/support/every_pass.hpp"

namespace checks {

struct Check {
  const char* rule;
  void (*run)();
};

std::vector<Check> of_this_stage();
int run_stage(const std::vector<std::string>& argv);  // Gives the exit code.

// ---- Verdicts. Each string is a sentence for the learner.

[[noreturn]] void fail(const std::string& what_happened);
void expect(bool is_true, const std::string& otherwise);
void expect_text(const std::string& subject, const std::string& got, const std::string& wanted);
void expect_error(int got, int wanted);
void if_it_hangs(const std::string& what_happened);
void note_given(const std::string& text);  // A command or a file, to be shown if the check fails.
int seed();                                // Of this run's bad luck, or 0.

// ---- Running the loop.

void run_until(EventLoop& loop, const std::function<bool()>& condition,
               const std::string& if_never);
void run_to_end(EventLoop& loop, const std::string& if_never);
void expect_sleep(EventLoop& loop, const std::string& during);  // Runs it for a moment.
void cancel_at_every_pass(const Trial::Scenario& scenario);

// Calls `action` from a tick, after `delay` by the loop's clock.
void later(EventLoop& loop, Duration delay, std::function<void()> action);

// Callbacks capture a copy of this. So the original can tell whether an event still holds them.
class Captured {
 public:
  void expect_let_go() const;

 private:
  std::shared_ptr<int> shared_ = std::make_shared<int>();
};

// ---- Files and descriptors.

std::string noise(std::size_t size);  // Bytes of every value, with no period that a chunk has.
void write_file(const std::string& path, const std::string& bytes);
std::string content_of(const std::string& path);
void make_fifo(const std::string& path);

// Compares the process's descriptors with those that it had when this was made.
class Descriptors {
 public:
  std::vector<int> added() const;
  void expect_close_on_exec() const;
  void expect_all_closed() const;

 private:
  static std::set<int> list();
  std::set<int> before_ = list();
};

// ---- Processes.

// A script waits at `read line <gate` until open() is called.
class Gate {
 public:
  Gate();
  void open();

 private:
  Fd fifo_;
};

std::vector<std::string> shell(const std::string& script);
std::string status_in_words(int status);  // "exit 3" or "signal 9".
void expect_no_child();

// For a script that says `echo $! >name`: runs the loop until that is there, and gives the number.
pid_t pid_in(EventLoop& loop, const std::string& name);
void expect_to_die(pid_t pid, const std::string& otherwise);

}  // namespace checks
