#include "4_stopping.hpp"

#include <thread>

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

void kills_after_the_grace(bool ticks_early) {
  Running<Job> job{shell(deaf + helper + " & wait")};
  const pid_t pid = pid_in(job.loop, "pid");
  job.loop.step(0s);  // Its first tick may still be to come.
  const TimePoint end_of_grace = job.loop.now() + 100ms;
  job.event->stop(100ms);
  if (ticks_early) job.event->wake();
  job.finish(
      "The program and its child ignore SIGTERM, and one was still running after the grace. Did a "
      "tick come when that was up?");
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

void sleeps_after_the_grace() {
  Gate gate;
  Running<Job> job{shell("setsid sh -c 'echo $$ >pid; read line <gate' & wait")};
  pid_in(job.loop, "pid");
  job.event->stop(0s);
  job.loop.step(0s);
  expect_sleep(job.loop, "after the grace was up");
  gate.open();
  job.finish();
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
    try {
      job.event->stop(0s);
    } catch (const std::logic_error&) {
      fail("stop() threw when the job was over. An event that has ended has no loop().");
    }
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

void can_be_cancelled_by_its_callback() {
  write_file("large", noise(20'000));
  Gate gate;
  Running<Job> job{shell("echo $$ >pid; read line <gate; cat large; touch said")};
  pid_in(job.loop, "pid");
  gate.open();
  if_it_hangs("The program did not go on.");
  while (!std::filesystem::exists("said")) std::this_thread::sleep_for(1ms);
  job.after_output = [&] { job.cancel(); };
  run_to_end(job.loop, "The loop did not end after cancel().");
  job.expect_nothing_left();
}

}  // namespace

std::vector<Check> of_this_stage() {
  return {
      {"The program has a process group of its own.", has_a_group},
      {"stop() sends SIGTERM to the group, and the job ends as soon as that has.", asks_first},
      {"When the grace is up, and no sooner, the group gets SIGKILL.",
       [] { kills_after_the_grace(false); }},
      {"A tick that comes early does not cut the grace short.",
       [] { kills_after_the_grace(true); }},
      {"The loop sleeps during a grace, which a second stop() can only shorten.",
       keeps_the_soonest_deadline},
      {"The output may outlast the group, and the loop sleeps meanwhile.", sleeps_after_the_grace},
      {"stop() works from the moment that add() returns.", can_be_stopped_at_once},
      {"stop() is harmless if the program is over, or could not be started.", has_nothing_to_stop},
      {"When a job is over, nothing is left of its group.", leaves_no_helper},
      {"cancel() kills the group, and leaves no zombie.", is_killed_by_cancel},
      {"on_output may cancel the job, and is then not called again.",
       can_be_cancelled_by_its_callback},
      {"It can be cancelled at any moment.", can_be_cancelled_at_any_pass<Job>}};
}

}  // namespace checks
