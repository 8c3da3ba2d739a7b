#include "4_stopping.hpp"

#include "running.hpp"

namespace checks {
namespace {

// The helper says its own pid, so by then it is ready for a signal.
const std::string helper = "sh -c 'echo $$ >pid; exec sleep 100'";
const std::string deaf = "trap '' TERM; ";

void asks_first() {
  Running<Job> job{shell("trap 'echo bye; exit 5' TERM; " + helper + " & wait 2>&-")};
  pid_in(job.loop, "pid");
  job.event->stop(1h);
  job.finish("The program, or a child of its own, was still running after stop().");
  expect_text("The output", job.output, "bye\n");
  job.expect_ending("exit 5");
  job.expect_nothing_left();
}

void has_a_group() {
  Running<Job> job{shell(helper + " & wait")};
  const pid_t pid = pid_in(job.loop, "pid");
  expect(::getpgid(pid) != ::getpgrp(), "The program is in our process group, not in its own.");
  ::kill(pid, SIGKILL);
  job.finish();
}

void kills_after_the_grace() {
  Running<Job> job{shell(deaf + helper + " & wait")};
  const pid_t pid = pid_in(job.loop, "pid");
  const TimePoint end_of_grace = job.loop.now() + 100ms;
  job.event->stop(100ms);
  job.event->wake();
  job.finish(
      "The program and its child ignore SIGTERM, and one was still running after the grace.");
  expect(job.loop.now() >= end_of_grace, "The program was killed before its grace was up.");
  job.expect_ending("signal 9");
  expect_to_die(pid, "The program's own child was still running after the grace.");
  job.expect_nothing_left();
}

void keeps_the_soonest_deadline() {
  Running<Job> job{shell(deaf + helper)};
  pid_in(job.loop, "pid");
  if_it_hangs("stop() did not return.");
  job.event->stop(1h);
  expect_sleep(job.loop, "during the grace");
  job.event->stop(10ms);
  job.event->stop(1h);
  job.finish("After stop(1h), stop(10ms) and stop(1h), the program was still running.");
}

void can_be_stopped_at_once() {
  for (int round = 0; round < 5; ++round) {
    Running<Job> job{{"sleep", "100"}};
    job.event->stop(1h);
    job.finish("A stop() straight after add() did not reach the program.");
  }
}

void has_nothing_to_stop() {
  for (const char* program : {"true", "./no-such-program"}) {
    Running<Job> job{{program}};
    job.event->stop(0s);
    job.finish();
    job.event->stop(0s);
    job.expect_nothing_left();
  }
}

void leaves_no_helper() {
  Gate gate;
  Running<Job> job{shell(helper + " >/dev/null 2>&1 & read line <gate")};
  const pid_t pid = pid_in(job.loop, "pid");
  gate.open();
  job.finish();
  job.expect_ending("exit 0");
  expect_to_die(pid, "What the program had left in the background was still running.");
}

void is_killed_by_cancel() {
  Running<Job> job{shell(deaf + helper + " & wait")};
  const pid_t pid = pid_in(job.loop, "pid");
  job.cancel();
  run_to_end(job.loop, "The loop did not end after cancel().");
  job.expect_nothing_left();
  expect_to_die(pid, "The program's own child was still running after cancel().");
}

}  // namespace

std::vector<Check> of_this_stage() {
  return {{"The program has a process group of its own.", has_a_group},
          {"stop() sends SIGTERM to the group, and the job ends as soon as that has.", asks_first},
          {"When the grace is up, and no sooner, the group gets SIGKILL.", kills_after_the_grace},
          {"The loop sleeps during a grace, which a second stop() can only shorten.",
           keeps_the_soonest_deadline},
          {"stop() works from the moment that add() returns.", can_be_stopped_at_once},
          {"stop() is harmless if the program is over, or never started.", has_nothing_to_stop},
          {"When a job is over, nothing is left of its group.", leaves_no_helper},
          {"cancel() kills the group, and leaves no zombie.", is_killed_by_cancel},
          {"It can be cancelled at any moment.", can_be_cancelled_at_any_pass<Job>}};
}

}  // namespace checks
