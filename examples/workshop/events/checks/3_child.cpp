#include "3_child.hpp"

#include "running.hpp"

namespace checks {
namespace {

void expect_run(const std::vector<std::string>& argv, const std::string& output,
                const std::string& ending) {
  Running<Child> child{argv};
  child.finish();
  expect_text("The output", child.output, output);
  child.expect_ending(ending);
  child.expect_nothing_left();
}

void expect_no_start(const std::string& program, int error) {
  Running<Child> child{{program}};
  child.finish();
  expect_error(child.error, error);
  child.expect_nothing_left();
}

void reports_the_status() {
  expect_run(shell("exit 3"), "", "exit 3");
  expect_run(shell("kill -TERM $$"), "", "signal 15");
}

void tells_a_failed_start_from_a_failed_program() {
  expect_no_start("./no-such-program", ENOENT);
  write_file("notes", "");
  expect_no_start("./notes", EACCES);
  expect_run(shell("exit 127"), "", "exit 127");
}

void takes_much_output() {
  write_file("large", noise(1'000'000));
  Running<Child> child{{"cat", "large"}};
  child.finish("It never ended. The program prints more than a pipe holds.");
  expect_text("The output", child.output, noise(1'000'000));
}

void gives_a_blocking_output() {
  Running<Child> child{{"grep", "flags:", "/proc/self/fdinfo/1"}};
  child.finish();
  const int flags = std::stoi(child.output.substr(child.output.find('0')), nullptr, 8);
  expect((flags & O_NONBLOCK) == 0,
         "Its stdout has O_NONBLOCK, so its writes fail when that is full.");
}

void gives_no_input() {
  write_file("typed", "this was meant for the parent\n");
  ::dup2(Fd{::open("typed", O_RDONLY)}.get(), STDIN_FILENO);
  expect_run({"cat"}, "", "exit 0");
}

void gives_no_other_descriptor() {
  Running<Child> child{{"ls", "/proc/self/fd"}};
  child.finish();
  expect(child.output == "0\n1\n2\n3\n",  // The last is the folder that ls reads.
         "The program had inherited a descriptor besides 0, 1 and 2.");
}

void sleeps_while_it_runs() {
  Gate gate;
  Running<Child> child{shell("echo ready; read line <gate")};
  child.await_output("ready\n");
  child.descriptors.expect_close_on_exec();
  child.event->wake();
  expect_sleep(child.loop, "while the program was silent");
  expect(child.endings.empty(), "on_end ran while the program was still running.");
  gate.open();
  child.finish();
}

void waits_for_the_exit() {
  Gate gate;
  Running<Child> child{shell("exec >&- 2>&-; echo $$ >pid; read line <gate; exit 4")};
  pid_in(child.loop, "pid");
  expect_sleep(child.loop, "after the output had ended");
  child.event->wake();
  child.loop.step(0s);
  expect(child.endings.empty(), "on_end ran when the output ended, before the program had exited.");
  gate.open();
  child.finish();
  child.expect_ending("exit 4");
}

void waits_for_the_output() {
  Gate gate;
  Running<Child> child{shell("(read line <gate; echo late) & echo $$ >pid")};
  expect_to_die(pid_in(child.loop, "pid"), "The program did not exit.");
  expect_sleep(child.loop, "after the program had exited");
  expect(child.endings.empty(), "on_end ran at the exit, when the output had not ended.");
  gate.open();
  child.finish();
  expect_text("The output", child.output, "late\n");
}

void reaps_only_its_own() {
  const pid_t other = ::fork();
  if (other == 0) ::_exit(9);
  expect_to_die(other, "The check's own child did not exit.");
  Running<Child> child{{"true"}};
  child.finish();
  expect(::waitpid(other, nullptr, WNOHANG) == other, "It reaped a child that was not its own.");
}

}  // namespace

std::vector<Check> of_this_stage() {
  return {
      {"The program is found on the PATH, and gets its arguments as they are.",
       [] {
         expect_run({"echo", "two  spaces", "$HOME;"}, "two  spaces $HOME;\n", "exit 0");
       }},
      {"on_output gets both stdout and stderr, in the order of writing.",
       [] { expect_run(shell("echo 1; echo 2 >&2; echo 3"), "1\n2\n3\n", "exit 0"); }},
      {"on_end gets the status as waitpid() gives it.", reports_the_status},
      {"A program that cannot be started is an error, and one that exits with 127 is not.",
       tells_a_failed_start_from_a_failed_program},
      {"The program's stdout blocks, as programs expect.", gives_a_blocking_output},
      {"The program may print any amount.", takes_much_output},
      {"The program's stdin is empty.", gives_no_input},
      {"The program gets no other descriptor.", gives_no_other_descriptor},
      {"Output is passed on as it comes, and the loop sleeps in between.", sleeps_while_it_runs},
      {"A program may close its output, and go on.", waits_for_the_exit},
      {"A program may exit, while a child of its own still prints.", waits_for_the_output},
      {"Other children are left alone.", reaps_only_its_own}};
}

}  // namespace checks
