// The learner's foreman is a program of its own, whose path is in $FOREMAN.

#include <sstream>
#include <thread>

#include "check.hpp"

namespace checks {
namespace {

// What it prints goes where ours does, to the file "printed".
class Foreman {
 public:
  explicit Foreman(const std::string& procfile, const char* argument = "my Procfile") {
    write_file("my Procfile", procfile);
    note_given(procfile);
    const char* const program = std::getenv("FOREMAN");
    const char* const bad_luck = std::getenv("UNLUCKY_SO");
    if (program == nullptr || bad_luck == nullptr) fail("Run this through `make workshop2`.");
    pid_ = ::fork();
    if (pid_ < 0) throw eventloop::detail::errno_error("fork");
    if (pid_ > 0) return;
    if (seed() != 0) {
      std::filesystem::create_symlink(bad_luck, "unlucky.so");  // LD_PRELOAD takes no spaces.
      ::setenv("LD_PRELOAD", "./unlucky.so", 1);
      ::setenv("UNLUCKY_SEED", std::to_string(seed()).c_str(), 1);
      ::setenv("UNLUCKY_LOG", "tricks", 1);
    }
    ::execl(program, "foreman", argument, nullptr);
    ::_exit(127);
  }

  // The lines that begin with "name | ", without that.
  static std::string lines_of(const std::string& name) {
    const std::string prefix = name + " | ";
    std::istringstream printed{content_of("printed")};
    std::string lines;
    for (std::string line; std::getline(printed, line) && !printed.eof();) {
      if (line.starts_with(prefix)) lines += line.substr(prefix.size()) + '\n';
    }
    return lines;
  }

  // Gives the program's first line.
  std::string await_line(const std::string& name) const {
    if_it_hangs("The line that \"" + name +
                "\" had printed did not appear while it was running. "
                "Stdout is a file here: was it flushed?");
    while (lines_of(name).empty()) {
      expect(::waitpid(pid_, nullptr, WNOHANG) == 0, "The foreman ended before its programs had.");
      std::this_thread::sleep_for(2ms);
    }
    return lines_of(name);
  }

  void send(int signal) const { ::kill(pid_, signal); }

  void expect_ending(const std::string& wanted) const {
    if_it_hangs("The foreman did not end.");
    int status = 0;
    // Asleep in waitpid(), we would be taken for a learner's event that blocks.
    while (::waitpid(pid_, &status, WNOHANG) == 0) std::this_thread::sleep_for(2ms);
    const std::string ending = status_in_words(status);
    expect(ending == wanted, "The foreman ended with " + ending + ", and not " + wanted + '.');
  }

 private:
  pid_t pid_;
};

void expect_lines(const std::string& name, const std::string& wanted) {
  expect_text("What came after \"" + name + " | \"", Foreman::lines_of(name), wanted);
}

void runs_them_together() {
  make_fifo("pipe");
  Foreman{"web: echo one; cat pipe\ndb: echo two: three >pipe; echo four >&2\n"}.expect_ending(
      "exit 0");
  expect_lines("web", "one\ntwo: three\n");
  expect_lines("db", "four\n");
}

void keeps_lines_whole() {
  std::string numbers;
  for (int number = 1; number <= 3000; ++number) numbers += std::to_string(number) + '\n';
  Foreman{"a: seq 3000\nb: seq 3000\nc: printf 'it is '; sleep 0.05; printf 'whole\\nlast'\n"}
      .expect_ending("exit 0");
  expect_lines("c", "it is whole\nlast\n");
  expect_lines("a", numbers);
  expect_lines("b", numbers);
}

void reads_a_file_as_people_save_it() {
  Foreman{"# a: echo no\r\n\r\ncafé: echo yes\r\n\nlast: echo too"}.expect_ending("exit 0");
  expect_lines("café", "yes\n");
  expect_lines("last", "too\n");
  expect_lines("# a", "");
}

void restarts_a_failure() {
  Foreman{"flaky: printf try; test -e tried && exit; touch tried; exit 1\n"}.expect_ending(
      "exit 0");
  expect_lines("flaky", "try\ntry\n");
}

void expect_complaint(const Foreman& foreman, const std::string& words) {
  foreman.expect_ending("exit 1");
  expect(content_of("printed").find(words) != std::string::npos,
         "Its message did not say \"" + words + "\".");
  expect(!std::filesystem::exists("started"), "It had started a program from the faulty file.");
}

void stops_at(int signal) {
  const Foreman foreman{
      "web: trap 'echo bye; exit 1' TERM; sh -c 'echo $$; exec sleep 100' & wait 2>&-\n"};
  const std::string pid = foreman.await_line("web");
  foreman.send(signal);
  foreman.expect_ending("exit 0");
  expect_lines("web", pid + "bye\n");
}

void kills_the_deaf() {
  if (seed() != 0) return;  // Once is long enough.
  const Foreman foreman{"deaf: trap '' TERM; echo $$; exec sleep 100\n"};
  const pid_t pid = std::stoi(foreman.await_line("deaf"));
  const auto end_of_grace = std::chrono::steady_clock::now() + 2s;
  foreman.send(SIGTERM);
  foreman.expect_ending("exit 0");
  expect(std::chrono::steady_clock::now() >= end_of_grace, "It did not wait for 2 s.");
  expect_to_die(pid, "The program was still running after the foreman had ended.");
}

}  // namespace

std::vector<Check> of_this_stage() {
  return {{"The programs run side by side, and each line appears as \"name | line\".",
           runs_them_together},
          {"A line stays whole however it arrives, and a last one needs no newline.",
           keeps_lines_whole},
          {"The file may have comments, blank lines, CRLF, and no last newline.",
           reads_a_file_as_people_save_it},
          {"A program that fails is started again.", restarts_a_failure},
          {"If the file cannot be read, it names the file, and exits with 1.",
           [] {
             expect_complaint(Foreman{"", "no-such-file"}, "no-such-file");
           }},
          {"If a line has no colon, it gives the line's number, starts nothing, and exits with 1.",
           [] { expect_complaint(Foreman{"a: touch started\n\nno colon\n"}, "line 3"); }},
          {"At SIGINT it stops the programs, prints their last words, and exits with 0.",
           [] { stops_at(SIGINT); }},
          {"At SIGTERM it does the same.", [] { stops_at(SIGTERM); }},
          {"A program that ignores SIGTERM is killed after 2 s.", kills_the_deaf}};
}

}  // namespace checks
