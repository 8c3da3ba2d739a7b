#include "eventloop/events/detail/signals.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <mutex>
#include <set>

namespace eventloop::detail {
namespace {

// A handler may not use a mutex. Spinning is safe because signals are blocked while this is held,
// so the holder is always another thread, which goes on running.
class SpinLock {
 public:
  void lock() {
    while (held_.exchange(true)) {
    }
  }
  void unlock() { held_ = false; }

 private:
  std::atomic<bool> held_ = false;
};

struct Handling {                              // Of one signal.
  std::optional<struct sigaction> old_action;  // While our handler is installed.
  std::set<int> wake_ups;
  int stand_ins = 0;
  std::atomic<unsigned> times_caught = 0;
  bool remember = false;
  std::atomic<bool> was_remembered = false;
};

SpinLock lock;
std::atomic<pid_t> listening_process = 0;

// Never destroyed: a signal can arrive, or a global loop end, while static objects are destroyed.
Handling& handling_of(int signal) {
  static auto* const all = new std::array<Handling, NSIG>;
  return all->at(static_cast<std::size_t>(signal));
}

void handle(int signal);

struct sigaction action_for(int signal) {
  struct sigaction action {};
  ::sigaction(signal, nullptr, &action);
  return action;
}

// Not if the program has replaced our handler meanwhile: that would undo its choice.
void restore_old_action(int signal) {
  const auto old_action = std::exchange(handling_of(signal).old_action, std::nullopt);
  if (!old_action || action_for(signal).sa_handler != handle) return;
  ::sigaction(signal, &*old_action, nullptr);
}

void handle(int signal) {
  // After a plain fork() the listeners are the parent's, and it would hear the child's signal.
  // Here the signal should do what it did before anyone listened.
  if (::getpid() != listening_process) {
    restore_old_action(signal);
    ::raise(signal);
    return;
  }
  const int errno_of_interrupted_code = errno;
  const std::lock_guard guard{lock};
  ++handling_of(signal).times_caught;
  if (handling_of(signal).remember) handling_of(signal).was_remembered = true;
  for (const int wake_up : handling_of(signal).wake_ups) ::eventfd_write(wake_up, 1);
  errno = errno_of_interrupted_code;
}

// Call with the lock held.
Handling& catch_signal(int signal) {
  Handling& handling = handling_of(signal);
  if (handling.old_action) return handling;
  struct sigaction action {};
  action.sa_handler = handle;
  action.sa_flags = SA_RESTART;
  ::sigfillset(&action.sa_mask);
  struct sigaction old {};
  if (::sigaction(signal, &action, &old) != 0) throw errno_error("sigaction", signal_name(signal));
  handling.old_action = old;
  return handling;
}

}  // namespace

void listen_for_signal(int signal, const Fd& wake_up) {
  SignalsBlocked blocked;
  forget_inherited_listeners();
  const std::lock_guard guard{lock};
  catch_signal(signal).wake_ups.insert(wake_up.get());
  if (was_remembered(signal)) ::eventfd_write(wake_up.get(), 1);
  blocked.unblock_afterwards(signal);  // A program can be started with the signal blocked.
}

void stop_listening(int signal, const Fd& wake_up) noexcept {
  const SignalsBlocked blocked;
  const std::lock_guard guard{lock};
  Handling& handling = handling_of(signal);
  handling.wake_ups.erase(wake_up.get());
  if (handling.wake_ups.empty() && !handling.remember) restore_old_action(signal);
}

unsigned times_caught(int signal) { return handling_of(signal).times_caught; }

bool has_default_action(int signal) {
  const SignalsBlocked blocked;
  const std::lock_guard guard{lock};
  const struct sigaction action = action_for(signal);
  const auto& old_action = handling_of(signal).old_action;
  if (action.sa_handler == handle && old_action) return old_action->sa_handler == SIG_DFL;
  return action.sa_handler == SIG_DFL;
}

std::size_t listeners_for(int signal) {
  const SignalsBlocked blocked;
  const std::lock_guard guard{lock};
  const Handling& handling = handling_of(signal);
  const auto others = std::ssize(handling.wake_ups) - handling.stand_ins;
  return others > 0 ? static_cast<std::size_t>(others) : 0;
}

void count_stand_in(int signal, int change) {
  const SignalsBlocked blocked;
  const std::lock_guard guard{lock};
  int& count = handling_of(signal).stand_ins;
  count = std::max(count + change, 0);  // A forked child has forgotten those that it inherited.
}

void remember_signal(int signal) {
  const SignalsBlocked blocked;
  const std::lock_guard guard{lock};
  catch_signal(signal).remember = true;
}

bool was_remembered(int signal) { return handling_of(signal).was_remembered; }

void forget_inherited_listeners() {
  const pid_t last = listening_process.exchange(::getpid());
  if (last == 0 || last == ::getpid()) return;
  lock.unlock();  // The thread that held it, if any, was not copied.
  for (int signal = 1; signal < NSIG; ++signal) {
    restore_old_action(signal);
    handling_of(signal).wake_ups.clear();
    handling_of(signal).stand_ins = 0;
    handling_of(signal).remember = handling_of(signal).was_remembered = false;
  }
}

bool is_blocked(int signal) {
  sigset_t blocked{};
  ::pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  return ::sigismember(&blocked, signal) == 1;
}

void unblock_all_signals() {
  const sigset_t none{};
  ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

std::string signal_name(int signal) {
  const char* const name = ::sigabbrev_np(signal);
  return name != nullptr ? std::string{"SIG"} + name : "signal " + std::to_string(signal);
}

SignalsBlocked::SignalsBlocked(std::optional<int> only) {
  only ? ::sigaddset(&blocked_, *only) : ::sigfillset(&blocked_);
  ::pthread_sigmask(SIG_BLOCK, &blocked_, &mask_afterwards_);
}

void SignalsBlocked::discard_one() const {
  const timespec no_wait{};
  ::sigtimedwait(&blocked_, nullptr, &no_wait);
}

SignalsBlocked::~SignalsBlocked() { ::pthread_sigmask(SIG_SETMASK, &mask_afterwards_, nullptr); }

}  // namespace eventloop::detail
