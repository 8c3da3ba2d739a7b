// Every example runs. Where the tutorial shows one's output, tests/check-docs compares all of it.

#include "tests/examples/example.hpp"

namespace {

const std::map<std::string, std::string> endings{
    {"backoff", "[db] connecting\n"},
    {"blocked_loop", " ms\n"},
    {"child_process", "exit 0, after printing:\napple\npear\n"},
    {"conversation", "the child says 160\nthe child ended: exit 0\n"},
    {"coroutines", "the loop is free\ntask:  awake\ntask:  the child says hello\n"},
    {"custom_event", "3\n2\n1\nlift-off\n"},
    {"errors", "the timer is unharmed\n"},
    {"from_a_thread", "the thread says 42\n"},
    {"hello", "timer set\nring\nall done\n"},
    {"many_commands", "495 succeeded, 5 timed out\n"},
    {"nested_loops", "answer at 400 ms\ntimer due at 200 ms\n"},
    {"orphans", "exit 0 after 1000000 bytes\nwhat it left running was cut off\n"},
    {"pipeline", "y\n"},
    {"readme", "third\n"},
    {"retry", "released\n"},
    {"slow_computation", "148933 primes\n"},
    {"three_commands", "sleep 0.9: exit 0\n"},
    {"timers", "50 ms, moved to 300 ms\n"},
    {"tour", "child: hello\n"},
    {"two_files", "README.md: "},
    {"tutorial/blocking", "toast ready\n"},
    {"tutorial/polling", "the visitor has gone\n"},
    {"tutorial/sleeping", "eggs ready\n"},
    {"tutorial/tiny_loop", "eggs ready\n"},
    {"virtual_time", "168 backups in a week\n"},
    {"work_queue", "all done\n"}};

// Four at a time, for most of them mostly wait.
TEST(Examples, ThatEndByThemselvesDoSo) {
  EventLoop loop;
  for (const auto& ending : endings) {
    while (loop.pending().size() >= 4) loop.step();
    loop.add<ProcessEvent>(example(ending.first), [&ending](const Result<ProcessOutput>& result) {
      const ProcessOutput& run = result.value();
      EXPECT_TRUE(run.status.ok()) << ending.first << ": " << run.status << '\n' << run.err;
      EXPECT_THAT(run.out + run.err, HasSubstr(ending.second)) << ending.first;
      EXPECT_THAT(run.err, Not(HasSubstr("eventloop: "))) << ending.first;  // Advice on a mistake.
    });
  }
  loop.run();
}

TEST(Examples, NoneIsLeftOut) {
  std::string tests;
  for (const auto& file : std::filesystem::directory_iterator{"tests/examples"}) {
    tests += content_of(file.path());
  }
  for (const char* folder : {"examples", "examples/tutorial"}) {
    for (const auto& file : std::filesystem::directory_iterator{folder}) {
      if (file.path().extension() != ".cpp") continue;
      EXPECT_NE(tests.find(file.path().stem().string() + '"'), std::string::npos) << file.path();
    }
  }
}

TEST(Examples, ReadTimeoutGreetsOrGivesUp) {
  Command command = example("read_timeout");
  command.keep_input_open = true;
  EXPECT_THAT(run_program(command).out, HasSubstr("too slow"));
  command.input = "Ada\r\n";
  EXPECT_THAT(run_program(command).out,
              AllOf(HasSubstr("hello, Ada\n"), Not(HasSubstr("too slow"))));
}

TEST(Examples, NeverEndsDoesNot) {
  Running program{example("never_ends")};
  program.await("the work is done\n");
  EXPECT_TRUE(program.child->running());
}

TEST(Examples, DaemonsRunUntilStopped) {
  Running heartbeat{example("heartbeat")};
  heartbeat.await("Daemon Loop 1");
  heartbeat.end_with();

  Running service{example("service")};
  service.await("MB free");
  service.end_with(SIGTERM);
  EXPECT_THAT(service.output, AllOf(HasSubstr("worker leaving"), HasSubstr("up for")));
}

TEST(Examples, WorkerPoolAnswersOrReportsEachJobOnce) {
  const ProcessOutput run = run_program(example("worker_pool"));
  EXPECT_TRUE(run.status.ok()) << run.err;
  const std::string crash = "crash failed: killed by SIGKILL";
  EXPECT_THAT(lines_of(run.out),
              UnorderedElementsAre("1 squared is 1", "2 squared is 4", "3 squared is 9",
                                   "4 squared is 16", "5 squared is 25", "6 squared is 36", crash,
                                   crash, crash, "hang failed: timed out"));
}

}  // namespace
