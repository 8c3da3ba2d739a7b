// For `make workshop`: runs the checks stage by stage, and stops at the first that fails. Each has
// a process of its own, so that a crash, a spin or a hang is one more thing that happened.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iomanip>
#include <iostream>

#include "check.hpp"

namespace {

struct Stage {
  const char* title;
  Checks checks;
};

constexpr unsigned seconds_to_spin = 2;
constexpr unsigned seconds_to_hang = 5;

std::string learners_folder;
std::string errors_file;  // Beside this program, which is built for that one folder.

[[noreturn]] void run_in_child(const Check& check, const Fd& notes) {
  const rlimit processor_time{seconds_to_spin, seconds_to_spin + 1};
  ::setrlimit(RLIMIT_CPU, &processor_time);
  ::alarm(seconds_to_hang);
  ::unsetenv("EVENTLOOP_TRACE");
  ::dup2(notes.get(), notes_descriptor);
  ::dup2(::open(errors_file.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666), STDERR_FILENO);
  try {
    check.program();
  } catch (const std::exception& error) {
    const std::string what = error.what();
    note("(threw: " + what.substr(0, what.find('\n')) + ')');
  }
  std::cout.flush();  // What the learner prints to find a bug.
  ::_exit(0);
}

Notes what_happens(const Check& check) {
  const Fd notes = detail::own(::memfd_create("notes", 0), "memfd_create");
  std::cout.flush();
  const pid_t child = ::fork();
  if (child < 0) throw detail::errno_error("fork");
  if (child == 0) run_in_child(check, notes);
  int status = 0;
  ::waitpid(child, &status, 0);

  Notes happened;
  std::ifstream lines{"/proc/self/fd/" + std::to_string(notes.get())};
  for (std::string line; std::getline(lines, line);) happened.push_back(line);
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (signal == SIGXCPU) {
    happened.emplace_back("(it spins for ever)");
  } else if (signal == SIGALRM) {
    happened.emplace_back("(it never ends)");
  } else if (status != 0) {
    happened.emplace_back("(it crashed)");
  }
  return happened;
}

void show_side_by_side(Notes expected, Notes happened) {
  const std::size_t rows = std::max(expected.size(), happened.size());
  expected.resize(rows);
  happened.resize(rows);
  std::cout << std::left << "    " << std::setw(42) << "SHOULD HAPPEN"
            << "HAPPENED\n";
  for (std::size_t row = 0; row < rows; ++row) {
    const char* const mark = expected[row] == happened[row] ? "    " : "  > ";
    std::cout << mark << std::setw(42) << expected[row] << happened[row] << '\n';
  }
}

// A sanitizer's report runs to a hundred lines. What matters is the kind of fault, and the loop's
// innermost functions in two stacks: where the memory was used, and where it had been freed.
void show_errors() {
  std::ifstream errors{errors_file};
  bool in_report = false;
  int frames_to_show = 0;
  for (std::string line; std::getline(errors, line) && !line.starts_with("previously alloc");) {
    const std::size_t fault = line.find("ERROR: AddressSanitizer: ");
    const bool is_ours = line.find(" in eventloop::") != std::string::npos;
    if (fault != std::string::npos) {
      const std::string kind = line.substr(fault + 25, line.find(" on ") - fault - 25);
      std::cout << "\n  The sanitizer found a " << kind << " (all of it is in " << errors_file
                << "), in\n";
      in_report = true;
      frames_to_show = 3;
    } else if (line.starts_with("freed by")) {
      std::cout << "  The memory had been freed in\n";
      frames_to_show = 3;
    } else if (in_report && is_ours && frames_to_show-- > 0) {
      const std::size_t name = line.find("eventloop::") + 11;
      std::cout << "    " << line.substr(name, line.find('(', name) - name) << "() at "
                << line.substr(line.rfind(' ') + 1) << '\n';
    } else if (!in_report && !line.starts_with("====")) {
      std::cout << "  " << line << '\n';
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  learners_folder = argv[1];
  errors_file = std::string{argv[0]} + "-errors.txt";
  const std::vector<Stage> stages{{"the ready queue and the pass", queue_checks()},
                                  {"trigger() and cleanup()", ending_checks()},
                                  {"deadlines", deadline_checks()},
                                  {"sleeping", sleep_checks()},
                                  {"descriptors", descriptor_checks()},
                                  {"epoll", epoll_checks()},
                                  {"cancelling", cancel_checks()},
                                  {"exceptions", exception_checks()},
                                  {"background events, quit() and nesting", background_checks()}};
  int number = 0;
  for (const Stage& stage : stages) {
    const std::string name = "stage " + std::to_string(++number) + ", " + stage.title;
    for (const Check& check : stage.checks) {
      const Notes happened = what_happens(check);
      if (happened == check.expected) continue;
      std::cout << "NOT YET  " << name << "\n\n  The rule: " << check.rule << "\n\n";
      show_side_by_side(check.expected, happened);
      show_errors();
      std::cout << "\n  Your files are in " << learners_folder
                << ", and examples/workshop/README.md "
                   "has the stages.\n  If this one was solved before, look at your last change.\n";
      return 1;
    }
    std::cout << "solved   " << name << '\n';
  }
  std::cout << "\nThat is the whole loop. Try: make run EXAMPLE=tour LOOP=mine\n";
}
