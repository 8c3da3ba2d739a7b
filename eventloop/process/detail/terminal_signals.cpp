#include "eventloop/process/detail/terminal_signals.hpp"

#include <atomic>

#include "eventloop/events/detail/signals.hpp"
#include "eventloop/events/signal_event.hpp"
#include "eventloop/events/timer_event.hpp"

namespace eventloop::detail {
namespace {

// Counts as long as the callback that holds it exists, which is as long as that one listens.
struct StandIn {
  explicit StandIn(int number) : signal(number) { count_stand_in(signal, 1); }
  ~StandIn() { count_stand_in(signal, -1); }
  int signal;
};

// What Ctrl-Z would have done. Only once for each, however many supervisors have heard it.
void suspend_until_continued() {
  static std::atomic<unsigned> answered = 0;
  const unsigned caught = times_caught(SIGTSTP);
  if (answered.exchange(caught) == caught) return;
  const struct sigaction by_default {};
  struct sigaction ours {};
  ::sigaction(SIGTSTP, &by_default, &ours);
  ::raise(SIGTSTP);  // Unlike SIGSTOP, this does nothing where there is no shell to continue us.
  ::sigaction(SIGTSTP, &ours, nullptr);
}

}  // namespace

void TerminalSignals::on_stop(EventLoop& loop, const std::function<void(bool)>& stop) {
  const auto request = [this, stop] { stop(++requests_to_stop_ > 1); };
  events_.push_back(loop.add<SignalEvent>(SIGINT, request));
  events_.push_back(loop.add<SignalEvent>(SIGTERM, request));
  stand_in(loop, SIGQUIT, request);
  // This one is not counted, for one closed terminal sends two: the shell's and the kernel's.
  stand_in(loop, SIGHUP, [stop] { stop(false); });
}

void TerminalSignals::on_ctrl_z(EventLoop& loop, const std::function<void(int)>& send) {
  stand_in(loop, SIGTSTP, [this, &loop, send] {
    send(SIGSTOP);
    // In the next pass, when every other supervisor has paused its workers too.
    std::erase_if(events_, [](const auto& event) { return !event->active(); });
    events_.push_back(loop.add<TimerEvent>(Duration{}, [send] {
      suspend_until_continued();
      send(SIGCONT);
    }));
    events_.back()->keep_loop_alive(false);
  });
}

// Steps in only for the default action: not if the program ignores, blocks or watches the signal.
void TerminalSignals::stand_in(EventLoop& loop, int signal, const std::function<void()>& action) {
  if (!has_default_action(signal) || is_blocked(signal)) return;
  events_.push_back(loop.add<SignalEvent>(signal, [action, us = std::make_shared<StandIn>(signal)] {
    if (listeners_for(us->signal) == 0) action();
  }));
}

void TerminalSignals::cancel() {
  for (const auto& event : std::exchange(events_, {})) event->cancel();
}

}  // namespace eventloop::detail
