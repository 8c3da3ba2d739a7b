// For `make workshop`: runs the checks stage by stage, and stops at the first that fails. Each has
// a process of its own, so that a crash, a spin or a hang is one more thing that happened.
// Usage: check FOLDER FOLDER_FOR_NOTES STAGE, where an empty STAGE means all.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <optional>
#include <sstream>

#include "check.hpp"

namespace {

struct Stage {
  const char* title;
  Checks checks;
};

struct Failure {
  Check check;
  Notes happened;
  std::string errors;  // What it wrote to stderr.
};

Checks both(Checks first, const Checks& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

const std::vector<Stage>& stages() {
  static const std::vector<Stage> all{
      {"the ready queue and the pass", queue_checks()},
      {"trigger() and cleanup()", ending_checks()},
      {"deadlines", deadline_checks()},
      {"sleeping", both(sleep_checks(), wait_checks())},
      {"descriptors", descriptor_checks()},
      {"epoll", epoll_checks()},
      {"cancelling", cancel_checks()},
      {"exceptions", exception_checks()},
      {"background events, quit() and nesting", background_checks()}};
  return all;
}

constexpr int epoll_stage = 6;
constexpr int last_stage = 9;
constexpr unsigned seconds_to_spin = 2;
constexpr unsigned seconds_to_hang = 5;

std::string learners_folder;
std::string errors_file;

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
      const std::size_t place = std::min(line.rfind(' ' + learners_folder + '/'), line.rfind(' '));
      std::cout << "    " << line.substr(name, line.find('(', name) - name) << "() at"
                << line.substr(place) << '\n';
    } else if (!in_report && !line.starts_with("====")) {
      std::cout << "  " << line << '\n';
    }
  }
}

std::optional<Failure> first_failure(const Checks& checks) {
  for (const Check& check : checks) {
    Notes happened = what_happens(check);
    if (happened != check.expected) {
      std::ostringstream errors;
      errors << std::ifstream{errors_file}.rdbuf();
      return Failure{check, std::move(happened), errors.str()};
    }
  }
  return std::nullopt;
}

std::string name_of(int stage) {
  return "stage " + std::to_string(stage) + ", " + stages().at(std::size_t(stage - 1)).title;
}

void report(int stage, const Failure& failure, const std::string& blame) {
  std::cout << "NOT YET  " << name_of(stage) << "\n\n"
            << blame << "  The rule: " << failure.check.rule << "\n\n";
  show_side_by_side(failure.check.expected, failure.happened);
  std::ofstream{errors_file} << failure.errors;  // Other checks may have run since.
  show_errors();
  std::cout << "\n  Your files are in " << learners_folder
            << ", and examples/workshop/README.md has the stages.\n"
               "  If you are stuck: make hint\n";
}

// Stage 6 rewrites Poller::wait(), in which the stages before it sleep too. If that has been done,
// and wait() fails with no loop round it, then the fault is there.
bool report_if_epoll_broke(int stage) {
  if (stage >= epoll_stage) return false;
  const Notes calls = what_happens({"", {}, note_epoll_wait});
  if (calls.empty() || calls.front() != "epoll_wait") return false;
  const std::optional<Failure> failure = first_failure(wait_checks());
  if (!failure) return false;
  report(epoll_stage, *failure,
         "  Your Poller::wait() for stage 6 has broken " + name_of(stage) + ".\n\n");
  return true;
}

// `best` is the most stages that this folder is known to have had solved.
bool passes(int stage, int best) {
  const Checks& checks = stages().at(std::size_t(stage - 1)).checks;
  const std::optional<Failure> failure = first_failure(checks);
  if (!failure) {
    std::cout << "solved   " << name_of(stage) << '\n';
    return true;
  }
  if (report_if_epoll_broke(stage)) return false;
  std::string blame;
  if (best == last_stage) {
    blame = "  Every stage was solved before, so look at your last change.\n\n";
  } else if (best >= stage) {
    blame = "  This one was solved before. Your work on stage " + std::to_string(best + 1) +
            " has probably broken it.\n\n";
  }
  report(stage, *failure, blame);
  return false;
}

int check_all(const std::string& record) {
  int best = 0;
  std::ifstream{record} >> best;
  int solved = 0;
  while (solved < last_stage && passes(solved + 1, best)) ++solved;
  std::ofstream{record} << std::max(solved, best);
  if (solved < last_stage) return 1;
  std::cout << "\nThat is the whole loop. Try: make run EXAMPLE=tour LOOP=mine\n";
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string stage = argc == 4 ? argv[3] : "?";
  if (stage.size() > 1 || stage.find_first_not_of("123456789") != std::string::npos) {
    std::cerr << "The stages are STAGE=1 to STAGE=9.\n";
    return 2;
  }
  learners_folder = argv[1];
  if (learners_folder.ends_with('/')) learners_folder.pop_back();
  errors_file = std::string{argv[2]} + "/errors.txt";
  if (stage.empty()) return check_all(std::string{argv[2]} + "/best");
  return passes(std::stoi(stage), 0) ? 0 : 1;
}
