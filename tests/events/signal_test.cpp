#include <sys/wait.h>

#include <future>

#include "tests/support/test.hpp"

namespace {

struct Signal : testing::Test {
  std::shared_ptr<SignalEvent> watch(EventLoop& in, const std::string& name) {
    return in.add<SignalEvent>(SIGUSR1, [this, name] { log.push_back(name); });
  }

  Log log;
  EventLoop loop;
};

TEST_F(Signal, IsHeardByEveryWatcherFromTheLoopAndNotFromTheHandler) {
  watch(loop, "a");
  watch(loop, "b");
  std::raise(SIGUSR1);
  EXPECT_THAT(log, IsEmpty());
  loop.step();
  EXPECT_THAT(log, UnorderedElementsAre("a", "b"));
}

TEST_F(Signal, DoesNotKeepTheLoopAliveUnlessAsked) {
  const auto event = watch(loop, "a");
  EXPECT_THAT(loop.pending(), IsEmpty());
  event->keep_loop_alive(true);
  EXPECT_THAT(loop.pending(), ElementsAre("watch SIGUSR1"));
  event->cancel();
}

TEST_F(Signal, ABurstMergesAndLosesNoOtherSignal) {
  watch(loop, "burst");
  loop.add<SignalEvent>(SIGUSR2, [&] { log.emplace_back("single"); });
  for (int i = 0; i < 100'000; ++i) std::raise(SIGUSR1);
  std::raise(SIGUSR2);
  loop.step();
  loop.step();
  EXPECT_THAT(log, UnorderedElementsAre("burst", "single"));
}

TEST_F(Signal, AFrozenLoopHearsItOnResuming) {
  watch(loop, "outer");
  loop.add<TimerEvent>(0s, [&] {
    EventLoop inner;
    watch(inner, "inner");
    std::raise(SIGUSR1);
    inner.step();
  });
  loop.run();
  loop.step();
  EXPECT_THAT(log, ElementsAre("inner", "outer"));
}

TEST_F(Signal, TheOldHandlerReturnsWhenTheLastWatcherEnds) {
  static volatile std::sig_atomic_t old_handler_ran = 0;
  old_handler_ran = 0;
  std::signal(SIGUSR1, [](int) { old_handler_ran = 1; });
  const auto last = watch(loop, "last");
  watch(loop, "first")->cancel();
  loop.run();
  std::raise(SIGUSR1);
  EXPECT_EQ(old_handler_ran, 0);
  last->cancel();
  loop.run();
  std::raise(SIGUSR1);
  EXPECT_EQ(old_handler_ran, 1);
  std::signal(SIGUSR1, SIG_DFL);
}

TEST_F(Signal, IsHeardWhenItLandsOnAThreadThatStartedEarlier) {
  std::promise<void> watching;
  std::thread thread{[&] {
    watching.get_future().wait();
    std::raise(SIGUSR1);
  }};
  watch(loop, "heard")->keep_loop_alive(true);
  watching.set_value();
  thread.join();
  run_until(loop, [&] { return !log.empty(); });
  EXPECT_THAT(log, ElementsAre("heard"));
}

TEST_F(Signal, IsHeardThoughTheProgramStartedWithItBlocked) {
  sigset_t usr1;
  ::sigemptyset(&usr1);
  ::sigaddset(&usr1, SIGUSR1);
  ::pthread_sigmask(SIG_BLOCK, &usr1, nullptr);
  watch(loop, "heard");
  std::raise(SIGUSR1);
  loop.step();
  EXPECT_THAT(log, ElementsAre("heard"));
}

TEST_F(Signal, AfterAPlainForkEachProcessHearsOnlyItsOwn) {
  watch(loop, "parent");
  const auto status_of_a_child_that = [](const std::function<bool()>& succeeds) {
    const pid_t child = ::fork();
    if (child == 0) ::_exit(succeeds() ? 0 : 1);
    int status = -1;
    ::waitpid(child, &status, 0);
    return status;
  };
  const auto listens = [&] {
    EventLoop own_loop;
    watch(own_loop, "child");
    std::raise(SIGUSR1);
    own_loop.step();
    return log == Log{"child"};
  };
  EXPECT_EQ(status_of_a_child_that(listens), 0);
  EXPECT_EQ(WTERMSIG(status_of_a_child_that([] { return std::raise(SIGUSR1) == 0; })), SIGUSR1);
  loop.step();
  EXPECT_THAT(log, IsEmpty());
}

TEST_F(Signal, ThatCannotBeWatchedIsRefused) {
  for (const int signal : {SIGKILL, SIGSTOP, SIGSEGV, 0, -1, 1000}) {
    EXPECT_THROW(loop.add<SignalEvent>(signal, [] {}), std::invalid_argument) << signal;
  }
  // The C library keeps this one for its threads.
  EXPECT_THAT(thrown<std::system_error>([&] { loop.add<SignalEvent>(32, [] {}); }),
              StartsWith("sigaction signal 32"));
}

TEST_F(Signal, CtrlCInGdbStopsAtThePromptAndContinueResumes) {
  const ProcessOutput gdb = run_program(Command{
      .argv = {"gdb", "-nx", "-batch", "-ex", "run", "-ex", "continue",
               built("tests/programs/ctrl_c")},
      .env = {{"ASAN_OPTIONS", "detect_leaks=0"}}});  // LeakSanitizer cannot run under a debugger.
  EXPECT_THAT(gdb.out, AllOf(HasSubstr("received signal SIGINT"), HasSubstr("the loop carried on"),
                             Not(HasSubstr("the loop heard"))));
}

}  // namespace
