#include "eventloop/system/signals.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstring>
#include <mutex>
#include <optional>
#include <set>
#include <stdexcept>

#include "eventloop/system/signal_mask.hpp"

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
  std::set<int> doorbells;
  std::atomic<unsigned> times_caught = 0;
  bool latches = false;
  std::atomic<bool> has_latched = false;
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
  if (handling_of(signal).latches) handling_of(signal).has_latched = true;
  for (const int doorbell : handling_of(signal).doorbells) ::eventfd_write(doorbell, 1);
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

void require_catchable(int signal) {
  // A fault repeats as soon as its handler returns, so the loop would never get its turn.
  const bool is_fault =
      signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL;
  if (signal > 0 && signal < NSIG && signal != SIGKILL && signal != SIGSTOP && !is_fault) return;
  throw std::invalid_argument(signal_name(signal) +
                              " cannot be watched: use one such as SIGINT, SIGTERM or SIGUSR1");
}

}  // namespace

SignalListener::SignalListener()
    : doorbell_(own(::eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC), "eventfd")) {
  doorbell_.set_name("its signal");
}

SignalListener::~SignalListener() {
  while (!heard_.empty()) stop_listening(heard_.begin()->first);
}

void SignalListener::listen_for(int signal) {
  require_catchable(signal);
  SignalsBlocked blocked;
  forget_inherited_listeners();
  const std::lock_guard guard{lock};
  catch_signal(signal).doorbells.insert(doorbell_.get());
  heard_.emplace(signal, times_caught(signal) - (has_latched(signal) ? 1 : 0));
  if (has_latched(signal)) ::eventfd_write(doorbell_.get(), 1);
  blocked.unblock_afterwards(signal);  // A program can be started with the signal blocked.
}

void SignalListener::stop_listening(int signal) noexcept {
  const SignalsBlocked blocked;
  const std::lock_guard guard{lock};
  heard_.erase(signal);
  Handling& handling = handling_of(signal);
  handling.doorbells.erase(doorbell_.get());
  if (handling.doorbells.empty() && !handling.latches) restore_old_action(signal);
}

std::vector<int> SignalListener::signals() const {
  std::vector<int> all;
  all.reserve(heard_.size());
  for (const auto& [signal, times] : heard_) all.push_back(signal);
  return all;
}

// The doorbell is silenced first. The other way round, a signal in between would go unheard.
std::vector<int> SignalListener::take_arrivals() {
  eventfd_t rings = 0;
  ::eventfd_read(doorbell_.get(), &rings);
  std::vector<int> arrivals;
  for (auto& [signal, times] : heard_) {
    const unsigned caught = times_caught(signal);
    if (std::exchange(times, caught) != caught) arrivals.push_back(signal);
  }
  return arrivals;
}

unsigned SignalListener::unheard(int signal) const {
  return heard_.contains(signal) ? times_caught(signal) - heard_.at(signal) : 0;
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
  return handling_of(signal).doorbells.size();
}

void latch_signal(int signal) {
  const SignalsBlocked blocked;
  const std::lock_guard guard{lock};
  catch_signal(signal).latches = true;
}

bool has_latched(int signal) { return handling_of(signal).has_latched; }

void forget_inherited_listeners() {
  const pid_t last = listening_process.exchange(::getpid());
  if (last == 0 || last == ::getpid()) return;
  lock.unlock();  // The thread that held it, if any, was not copied.
  for (int signal = 1; signal < NSIG; ++signal) {
    restore_old_action(signal);
    handling_of(signal).doorbells.clear();
    handling_of(signal).latches = handling_of(signal).has_latched = false;
  }
}

void require_signal_number(int signal) {
  if (signal < 0 || signal >= NSIG) {
    throw std::invalid_argument("no such signal: use one like SIGHUP");
  }
}

std::string signal_name(int signal) {
  const char* const name = ::sigabbrev_np(signal);
  return name != nullptr ? std::string{"SIG"} + name : "signal " + std::to_string(signal);
}

}  // namespace eventloop::detail
