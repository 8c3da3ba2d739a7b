#include "eventloop/process/terminal_signals.hpp"

#include <array>
#include <atomic>

#include "eventloop/events/signal_event.hpp"
#include "eventloop/events/timer_event.hpp"
#include "eventloop/system/signal_mask.hpp"

namespace eventloop::detail {
namespace {

// For SIGHUP, SIGQUIT and SIGTSTP we only want to do the default action in good order. So we listen
// as a fallback: not at all if the program ignores, blocks or handles the signal, and we give way
// to any SignalEvent of its own.
class FallbackListener : public SignalListener {
 public:
  void fall_back_for(int signal) {
    // A forked child forgets its parent's listeners, so it must forget their count.
    [[maybe_unused]] static const int once = ::pthread_atfork(nullptr, nullptr, [] {
      for (std::atomic<int>& each : counts) each = 0;
    });
    if (!has_default_action(signal) || is_blocked(signal)) return;
    listen_for(signal);
    ours_.insert(signal);
    ++count(signal);
  }

  ~FallbackListener() {
    for (const int signal : ours_) count(signal) -= count(signal) > 0 ? 1 : 0;
  }

  static std::atomic<int>& count(int signal) { return counts.at(static_cast<std::size_t>(signal)); }

 private:
  static inline std::array<std::atomic<int>, NSIG> counts{};
  std::set<int> ours_;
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

void TerminalSignals::watch(EventLoop& loop) {
  const auto listener = std::make_shared<FallbackListener>();
  listener->fall_back_for(SIGTSTP);
  if (stop_) {
    for (const int signal : {SIGINT, SIGTERM}) listener->listen_for(signal);
    for (const int signal : {SIGHUP, SIGQUIT}) listener->fall_back_for(signal);
  }
  watcher_ = loop.add<SignalEvent>(listener, [this](int signal) { hear(signal); });
}

void TerminalSignals::hear(int signal) {
  if (signal != SIGINT && signal != SIGTERM && listeners_with_a_use_for(signal) > 0) return;
  // This one is not counted, for one closed terminal sends two: the shell's and the kernel's.
  if (signal == SIGHUP) return stop_(false);
  if (signal != SIGTSTP) return stop_(++requests_to_stop_ > 1);
  send_(SIGSTOP);
  if (suspension_) suspension_->cancel();
  // In the next pass, when every other supervisor has paused its workers too.
  suspension_ = add<TimerEvent>(Duration{}, [this] {
    suspend_until_continued();
    send_(SIGCONT);
  });
  suspension_->keep_loop_alive(false);
}

void TerminalSignals::cancel() {
  if (watcher_) watcher_->cancel();
  if (suspension_) suspension_->cancel();
}

int TerminalSignals::listeners_with_a_use_for(int signal) {
  return static_cast<int>(listeners_for(signal)) - FallbackListener::count(signal);
}

}  // namespace eventloop::detail
