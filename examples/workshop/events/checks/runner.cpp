// Runs one stage's checks, and tells of the first that fails. Each run has a process of its own, so
// that a crash or a hang is one more thing that happened. Given CHECK and SEED, it makes only that
// run, in this process and with no time limit, for a debugger.

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <fstream>
#include <iostream>
#include <map>
#include <sstream>

#include "check.hpp"
#include "examples/unlucky/unlucky.hpp"
#include "tests/support/temp_dir.hpp"

namespace checks {
namespace {

constexpr int seeds = 3;
constexpr int seconds_to_hang = 10;

// In memory that the check's process shares with ours.
struct Verdict {
  std::array<char, 1024> fault;
  std::array<char, 1024> if_it_hangs;
  bool has_passed;
};

Verdict* verdict = nullptr;
pid_t checking_process = 0;
int current_seed = 0;
bool is_debugged = false;

void fill(std::array<char, 1024>& field, const std::string& text) {
  field[text.copy(field.data(), field.size() - 1)] = '\0';
}

// ---- In the check's process.

void expect_to_be_the_parent() {
  expect(::getpid() == checking_process,
         "After fork(), the child went on with its parent's code, or ran its parent's exit "
         "handlers and destructors.");
}

void run(const Check& check) try {
  checking_process = ::getpid();
  std::atexit(expect_to_be_the_parent);
  std::optional<unlucky::Spell> spell;
  if (current_seed != 0) {
    spell.emplace(current_seed, [](const unlucky::Trick& trick) {
      std::ofstream{"tricks", std::ios::app} << "unlucky: " << in_words(trick) << '\n';
    });
  }
  if_it_hangs("It never came back from add().");
  check.run();
  expect_to_be_the_parent();
  verdict->has_passed = true;
} catch (const std::exception& error) {
  fail(std::string{"An exception was thrown: "} + error.what());
}

// A session of its own keeps it from the terminal, and keeps its group signals from us.
void isolate() {
  ::setsid();
  for (int signal = 1; signal < SIGRTMIN; ++signal) std::signal(signal, SIG_DFL);
  const sigset_t none{};
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  const rlimit file_size{64 << 20, 64 << 20};
  ::setrlimit(RLIMIT_FSIZE, &file_size);
  ::dup2(::open("/dev/null", O_RDONLY), STDIN_FILENO);
  ::dup2(::open("printed", O_WRONLY | O_CREAT | O_APPEND, 0600), STDOUT_FILENO);
  ::dup2(STDOUT_FILENO, STDERR_FILENO);
  for (int fd = 3; fd < 256; ++fd) ::close(fd);
  std::setvbuf(stdout, nullptr, _IONBF, 0);  // What the learner prints to find a bug.
}

// ---- In ours.

// We are a subreaper, so whatever loses its parent becomes our child, and is ended in its turn.
void end_all_descendants() {
  const std::string our_pid = std::to_string(::getpid());
  while (::waitpid(-1, nullptr, WNOHANG) >= 0) {
    for (const auto& entry : std::filesystem::directory_iterator{"/proc"}) {
      const pid_t pid = std::atoi(entry.path().filename().c_str());
      const std::string status = pid > 1 ? content_of(entry.path() / "stat") : "";
      std::string state;
      std::string parent;
      std::istringstream{status.substr(status.rfind(')') + 1)} >> state >> parent;
      if (parent != our_pid) continue;
      ::kill(pid, SIGKILL);
      ::waitpid(pid, nullptr, 0);
    }
  }
}

std::string why_it_hangs(pid_t pid) {
  const std::map<long, std::string> calls{
      {SYS_read, "read"},      {SYS_write, "write"},   {SYS_openat, "open"},
      {SYS_wait4, "waitpid"},  {SYS_waitid, "waitid"}, {SYS_accept, "accept"},
      {SYS_accept4, "accept"}, {SYS_sendto, "send"},   {SYS_recvfrom, "recv"}};
  // A process that only passes through a call is "running" here, and gives no number.
  long number = -1;
  const bool sleeps = !!(std::ifstream{"/proc/" + std::to_string(pid) + "/syscall"} >> number);
  if (sleeps && calls.contains(number)) {
    return "It is blocked in " + calls.at(number) + "(), and the whole loop with it.";
  }
  return verdict->if_it_hangs.data() + (" (We waited " + std::to_string(seconds_to_hang) + " s.)");
}

// Waits for the check's process. Gives what went wrong, or "".
std::string outcome_of(pid_t pid, const sigset_t& signals) {
  const TimePoint deadline = std::chrono::steady_clock::now() + seconds_to_hang * 1s;
  int status = 0;
  while (::waitpid(pid, &status, WNOHANG) == 0 && verdict->fault[0] == '\0') {
    if (std::chrono::steady_clock::now() > deadline) return why_it_hangs(pid);
    const timespec moment{0, 100'000'000};
    const int signal = ::sigtimedwait(&signals, nullptr, &moment);
    if (signal > 0 && signal != SIGCHLD) return "The check was interrupted.";
  }
  if (verdict->fault[0] != '\0') return verdict->fault.data();
  if (verdict->has_passed) return "";
  if (WIFEXITED(status)) return "The process crashed, or called exit().";
  return std::string{"The process was ended by a signal: "} + ::strsignal(WTERMSIG(status)) + '.';
}

// Of a sanitizer's hundred lines, the headings and the calls in a stage's file matter.
void show_file(const std::string& heading, const std::string& path, std::size_t max_lines) {
  std::ifstream file{path};
  std::vector<std::string> lines;
  bool in_report = false;
  for (std::string line; std::getline(file, line) && !line.starts_with("SUMMARY: Addr");) {
    const auto has = [&](const char* part) { return line.find(part) != std::string::npos; };
    in_report = in_report || has("ERROR: AddressSanitizer");
    const bool is_call = line.starts_with("    #");
    if (in_report && is_call && (!has("/events/") || has("/events/checks/"))) continue;
    if (!line.empty()) lines.push_back(line.substr(0, 200));
  }
  if (!lines.empty()) std::cout << "\n  " << heading << '\n';
  if (lines.size() > max_lines) std::cout << "    ...\n";
  for (std::size_t i = lines.size() - std::min(lines.size(), max_lines); i < lines.size(); ++i) {
    std::cout << "    " << lines[i] << '\n';
  }
}

bool passes(const Check& check) {
  sigset_t signals{};
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) ::sigaddset(&signals, signal);
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  const TempDir folder;
  *verdict = {};
  const pid_t pid = ::fork();
  if (pid < 0) throw eventloop::detail::errno_error("fork");
  if (pid == 0) {
    std::filesystem::current_path(folder.path(""));
    isolate();
    run(check);
    ::_exit(0);
  }
  const std::string fault = outcome_of(pid, signals);
  end_all_descendants();
  if (fault.empty()) return true;
  std::cout << "  The rule:      " << check.rule << "\n  What happened: " << fault << '\n';
  show_file("It was given:", folder.path("given"), 10);
  show_file("It printed:", folder.path("printed"), 20);
  show_file("That was with bad luck, whose last tricks were:", folder.path("tricks"), 5);
  return false;
}

}  // namespace

void fail(const std::string& what_happened) {
  if (verdict->fault[0] == '\0') fill(verdict->fault, what_happened);
  if (is_debugged) {
    std::cerr << what_happened << '\n';
    std::abort();  // A debugger stops here, with the check on the stack.
  }
  ::_exit(1);
}

void if_it_hangs(const std::string& what_happened) {
  expect_to_be_the_parent();
  fill(verdict->if_it_hangs, what_happened);
}

int seed() { return current_seed; }

int run_stage(const std::vector<std::string>& argv) {
  const std::vector<Check> all = of_this_stage();
  verdict = static_cast<Verdict*>(
      ::mmap(nullptr, sizeof(Verdict), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  if (argv.size() == 3) {
    const TempDir folder;
    std::filesystem::current_path(folder.path(""));
    is_debugged = true;
    current_seed = std::stoi(argv[2]);
    run(all.at(std::stoul(argv[1]) - 1));
    return 0;
  }
  ::unsetenv("EVENTLOOP_TRACE");
  std::signal(SIGCHLD, SIG_DFL);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  for (current_seed = 0; current_seed <= seeds; ++current_seed) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (passes(all[i])) continue;
      if (std::getenv("FOREMAN") != nullptr) return 1;
      std::cout << "\n  To step through it: gdb --args " << argv[0] << ' ' << i + 1 << ' '
                << current_seed << '\n';
      return 1;
    }
  }
  return 0;
}

}  // namespace checks
