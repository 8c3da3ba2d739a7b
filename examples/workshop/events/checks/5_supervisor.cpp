#include "5_supervisor.hpp"

#include <thread>

#include "running.hpp"

namespace checks {
namespace {

using Supervised = Running<Supervisor>;

// On virtual time the clock stands still while a program runs, and jumps over each pause. So the
// time from one ending to the next is the pause, and a millisecond for each Next::again().
constexpr auto virtual_time = eventloop::Time::Virtual;

void await_endings(Supervised& run, std::size_t count) {
  run_until(
      run.loop, [&] { return run.endings.size() >= count; },
      run.endings.empty() ? "on_end did not run, or not after each failure."
                          : "The program had failed, and was not started again.");
}

// Runs it until it has ended that many more times, and gives the milliseconds before each.
std::string pauses(Supervised& run, std::size_t count) {
  std::string list;
  TimePoint last = run.loop.now();
  run.after_end = [&] {
    list += std::to_string((run.loop.now() - last) / 50ms * 50) + " ms, ";
    last = run.loop.now();
  };
  const std::size_t wanted = run.endings.size() + count;
  if_it_hangs("The program had failed, and was not started again.");
  while (run.endings.size() < wanted) {
    expect(run.loop.step(), "The program had failed, and the supervisor came to an end.");
  }
  run.after_end = nullptr;
  return list;
}

void expect_pauses(const std::string& got, const std::string& wanted) {
  expect(got == wanted,
         "By loop().now(), the pauses were " + got + "and not " + wanted + "in turn.");
}

void lets_a_success_be() {
  Supervised run{{"echo", "hello"}};
  run.after_end = [&] { expect(run.endings.size() == 1, "It was started again after exit 0."); };
  run.finish();
  expect_text("The output", run.output, "hello\n");
  run.expect_ending("exit 0");
  run.expect_nothing_left();
}

void restarts_a_failure() {
  Supervised run{
      shell("echo run; test -e 2 && exit; test -e 1 && touch 2 && kill $$; touch 1; exit 3"),
      virtual_time};
  run_to_end(run.loop, "The third run exits with 0, but the supervisor never ended.");
  std::string endings;
  for (const std::string& ending : run.endings) endings += ending + ';';
  expect_text("The list of endings", endings, "exit 3;signal 15;exit 0;");
  expect_text("The output", run.output, "run\nrun\nrun\n");
  run.expect_nothing_left();
}

void backs_off() {
  Supervised run{{"./no-such-program"}, virtual_time};
  await_endings(run, 1);
  expect_error(run.error, ENOENT);
  expect_pauses(pauses(run, 8),
                "100 ms, 200 ms, 400 ms, 800 ms, 1600 ms, 3200 ms, 5000 ms, 5000 ms, ");
}

void forgives() {
  Supervised run{shell("test -e stay && { rm stay; echo $$ >pid; exec sleep 100; }; exit 1"),
                 virtual_time};
  const auto fail_after = [&](Duration time) {
    write_file("pid", "");
    write_file("stay", "");
    const pid_t pid = pid_in(run.loop, "pid");
    later(run.loop, time, [pid] { ::kill(pid, SIGKILL); });
    pauses(run, 1);
  };
  await_endings(run, 1);
  fail_after(9s);
  expect_pauses(pauses(run, 1), "200 ms, ");
  fail_after(11s);
  expect_pauses(pauses(run, 2), "100 ms, 200 ms, ");
}

void ignores_early_ticks() {
  Supervised run{shell("echo run; exit 1"), virtual_time};
  await_endings(run, 1);
  for (int i = 0; i < 5; ++i) {
    run.event->wake();
    run.loop.step(1ms);
    expect(::waitpid(-1, nullptr, WNOHANG) < 0, "A tick that came early cut the pause short.");
  }
}

void sleeps_and_stops() {
  Supervised run{shell("trap '' TERM; echo ready; exec sleep 100")};
  run.await_output("ready\n");
  run.event->wake();
  expect_sleep(run.loop, "while the program was running");
  expect(run.output == "ready\n", "A tick that came early started a second copy of the program.");
  run.after_end = [&] { expect(run.event->active(), "The supervisor had ended before its job."); };
  const TimePoint end_of_grace = run.loop.now() + 50ms;
  run.event->stop(50ms);
  run.finish("After stop(), the program was still running, or was started again.");
  expect(run.loop.now() >= end_of_grace, "The program was killed before its grace was up.");
  run.expect_ending("signal 9");
  run.expect_nothing_left();
}

void stops_in_a_pause() {
  Supervised run{{"false"}, virtual_time};
  await_endings(run, 1);
  run.loop.step(10ms);
  run.loop.step(10ms);
  const TimePoint stopped = run.loop.now();
  run.after_end = [] { fail("The program was started again after stop()."); };
  run.event->stop(1h);
  run.finish("The supervisor did not end after stop().");
  expect(run.loop.now() < stopped + 20ms, "After stop(), it waited for the end of the pause.");
}

void cancels_its_job() {
  Gate gate;
  Supervised run{shell("echo ready; read line <gate; echo more; touch said; exec sleep 100")};
  run.await_output("ready\n");
  gate.open();
  if_it_hangs("The program did not go on.");
  while (!std::filesystem::exists("said")) std::this_thread::sleep_for(1ms);
  later(run.loop, 0s, [&] { run.cancel(); });  // In the same pass as the job's tick, and before it.
  run_to_end(run.loop, "The program was still running after cancel().");
  run.expect_nothing_left();
}

void keeps_an_ending_to_itself() {
  Gate gate;
  Supervised run{shell("exec >&- 2>&-; echo $$ >pid; read line <gate; exit 1")};
  const pid_t pid = pid_in(run.loop, "pid");
  expect_sleep(run.loop, "while the program was running");
  gate.open();
  expect_to_die(pid, "The program did not exit.");
  later(run.loop, 0s, [&] { run.cancel(); });
  run_to_end(run.loop, "The loop did not end after cancel().");
  run.expect_nothing_left();
}

}  // namespace

std::vector<Check> of_this_stage() {
  return {{"It runs the program, and is done if that exits with 0.", lets_a_success_be},
          {"After any other ending it runs the program again.", restarts_a_failure},
          {"The pause before that doubles, from 100 ms up to 5 s. A failed start is a failure too.",
           backs_off},
          {"After a run of 10 s or more, the pause is 100 ms again.", forgives},
          {"A tick may come early.", ignores_early_ticks},
          {"One copy runs at a time. stop() stops it, and the supervisor ends after it.",
           sleeps_and_stops},
          {"stop() during a pause ends the supervisor at once.", stops_in_a_pause},
          {"cancel() ends the program too, and no callback starts after it.", cancels_its_job},
          {"After cancel(), not even a program that has just ended is reported.",
           keeps_an_ending_to_itself},
          {"It can be cancelled at any moment.", can_be_cancelled_at_any_pass<Supervisor>}};
}

}  // namespace checks
