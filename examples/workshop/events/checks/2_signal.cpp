#include "2_signal.hpp"

#include <thread>

#include "check.hpp"

namespace checks {
namespace {

struct Watching {
  Watching(EventLoop& its_loop, int signal) : loop(its_loop) {
    watcher = loop.add<SignalWatcher>(signal, [this, copy = captured] { ++calls; });
  }

  void await_call() {
    const int before = calls;
    run_until(
        loop, [&] { return calls > before; }, "A signal came, and the callback did not run.");
  }

  EventLoop& loop;
  int calls = 0;
  Captured captured;
  std::shared_ptr<SignalWatcher> watcher;
};

// Left to itself this one does nothing, so a watcher that does nothing gets a sentence.
constexpr int harmless = SIGWINCH;

void calls_back_from_the_loop() {
  EventLoop loop;
  Watching watching{loop, harmless};
  for (int round = 0; round < 3; ++round) {
    ::raise(harmless);
    expect(watching.calls == round, "The callback ran inside the signal handler.");
    watching.await_call();
    for (int pass = 0; pass < 3; ++pass) loop.step(0s);
    expect(watching.calls == round + 1, "One signal made the callback run more than once.");
  }
}

void sleeps_between_signals() {
  EventLoop loop;
  Watching watching{loop, SIGUSR1};
  ::raise(SIGUSR1);
  watching.await_call();
  watching.watcher->wake();
  expect_sleep(loop, "between signals");
  expect(watching.calls == 1, "A tick that came early made the callback run, with no signal.");
}

void tells_signals_apart() {
  EventLoop loop;
  Watching first{loop, SIGUSR1};
  Watching second{loop, SIGTERM};
  ::raise(SIGUSR1);
  first.await_call();
  expect(second.calls == 0, "SIGUSR1 ran the callback for SIGTERM.");
  first.watcher->cancel();
  loop.step(0s);
  ::raise(SIGTERM);
  second.await_call();
}

void hears_another_thread() {
  std::atomic<bool> is_watched = false;
  std::thread other{[&] {
    while (!is_watched) std::this_thread::sleep_for(1ms);
    std::this_thread::sleep_for(20ms);
    ::raise(harmless);
  }};
  EventLoop loop;
  Watching watching{loop, harmless};
  is_watched = true;
  if_it_hangs("The loop slept on, when the signal had gone to another thread.");
  while (watching.calls == 0 && loop.step()) {
  }
  other.join();
}

void survives_a_flood() {
  EventLoop loop;
  Watching watching{loop, SIGUSR1};
  const int count = seed() == 0 ? 70'000 : 100;  // More than a pipe holds.
  for (int i = 0; i < count; ++i) {
    errno = EDOM;
    ::raise(SIGUSR1);
    expect(errno == EDOM, "The handler changed errno, under the feet of the code it interrupted.");
  }
  watching.await_call();
}

void lets_a_call_go_on() {
  make_fifo("pipe");
  const Fd pipe{::open("pipe", O_RDWR)};
  EventLoop loop;
  const Watching watching{loop, SIGUSR1};
  std::thread other{[reader = ::pthread_self()] {
    for (int i = 0; i < 10; ++i) {
      std::this_thread::sleep_for(3ms);
      ::pthread_kill(reader, SIGUSR1);
    }
    write_file("pipe", "x");
  }};
  char byte = 0;
  expect(::read(pipe.get(), &byte, 1) == 1,
         "Other code was waiting in read(), and the signal made that fail with EINTR.");
  other.join();
}

void puts_everything_back() {
  static volatile std::sig_atomic_t old_handler_ran = 0;
  struct sigaction action {};
  action.sa_sigaction = [](int, siginfo_t*, void*) { old_handler_ran = 1; };
  action.sa_flags = SA_SIGINFO;
  ::sigaction(harmless, &action, nullptr);
  EventLoop loop;
  const Descriptors descriptors;
  const Watching watching{loop, harmless};
  loop.step(0s);
  descriptors.expect_close_on_exec();
  watching.watcher->cancel();
  run_to_end(loop, "The loop did not end after cancel().");
  descriptors.expect_all_closed();
  watching.captured.expect_let_go();
  ::raise(harmless);
  expect(old_handler_ran != 0,
         "After cancel(), the signal did not reach the handler it had before.");
  ::sigaction(harmless, nullptr, &action);
  expect((action.sa_flags & SA_SIGINFO) != 0,
         "After cancel(), the signal had its old handler, but not that one's sa_flags.");
}

void can_be_cancelled_by_its_callback() {
  cancel_at_every_pass([](Trial& trial) {
    auto& watcher = trial.keep<std::shared_ptr<SignalWatcher>>();
    watcher = trial.add<SignalWatcher>(SIGUSR1, trial.once([&watcher] { watcher->cancel(); }));
    for (int i = 0; i < 3; ++i) ::raise(SIGUSR1);
  });
}

}  // namespace

std::vector<Check> of_this_stage() {
  return {{"From add() on, each signal makes the loop run the callback.", calls_back_from_the_loop},
          {"With no signal there is no callback, and the loop sleeps.", sleeps_between_signals},
          {"Two watchers can watch two signals.", tells_signals_apart},
          {"A signal wakes the loop, whichever thread it interrupts.", hears_another_thread},
          {"The handler never blocks and disturbs nothing, however many signals come.",
           survives_a_flood},
          {"A system call that the signal interrupts goes on.", lets_a_call_go_on},
          {"When it is cancelled, all is as it was before.", puts_everything_back},
          {"It can be cancelled at any moment, and no callback starts after that.",
           can_be_cancelled_by_its_callback}};
}

}  // namespace checks
