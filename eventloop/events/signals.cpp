#include "eventloop/events/signals.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstring>
#include <map>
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

struct Caught {
  struct sigaction old_action {};
  bool remember = false;
  std::set<int> wake_ups;
};

struct Handlers {
  SpinLock lock;
  std::map<int, Caught> caught;  // By signal.
  pid_t process = ::getpid();
  std::array<std::atomic<bool>, NSIG> remembered{};
};

// Never destroyed: a signal can arrive, or a global loop end, while static objects are destroyed.
Handlers& handlers() {
  static auto* const the_one = new Handlers;
  return *the_one;
}

void handle(int signal) {
  // After a plain fork() the listeners are the parent's, and it would hear the child's signal.
  // Here the signal should do what it did before anyone listened.
  if (::getpid() != handlers().process) {
    ::sigaction(signal, &handlers().caught.at(signal).old_action, nullptr);
    ::raise(signal);
    return;
  }
  const int errno_of_interrupted_code = errno;
  const std::lock_guard lock{handlers().lock};
  if (const auto found = handlers().caught.find(signal); found != handlers().caught.end()) {
    if (found->second.remember) handlers().remembered[static_cast<std::size_t>(signal)] = true;
    for (const int wake_up : found->second.wake_ups) ::eventfd_write(wake_up, 1);
  }
  errno = errno_of_interrupted_code;
}

// Call with the lock held.
Caught& catch_signal(int signal) {
  if (!handlers().caught.contains(signal)) {
    struct sigaction action {};
    action.sa_handler = handle;
    action.sa_flags = SA_RESTART;
    ::sigfillset(&action.sa_mask);
    Caught caught;
    if (::sigaction(signal, &action, &caught.old_action) != 0) {
      throw errno_error("sigaction", signal_name(signal));
    }
    handlers().caught[signal] = caught;
  }
  return handlers().caught[signal];
}

}  // namespace

void listen_for_signal(int signal, const Fd& wake_up) {
  SignalsBlocked blocked;
  if (::getpid() != handlers().process) forget_inherited_listeners();
  const std::lock_guard lock{handlers().lock};
  catch_signal(signal).wake_ups.insert(wake_up.get());
  if (was_remembered(signal)) ::eventfd_write(wake_up.get(), 1);
  blocked.unblock_afterwards(signal);  // A program can be started with the signal blocked.
}

void stop_listening(int signal, const Fd& wake_up) noexcept {
  const SignalsBlocked blocked;
  const std::lock_guard lock{handlers().lock};
  const auto found = handlers().caught.find(signal);
  if (found == handlers().caught.end()) return;
  Caught& caught = found->second;
  caught.wake_ups.erase(wake_up.get());
  if (!caught.wake_ups.empty() || caught.remember) return;
  ::sigaction(signal, &caught.old_action, nullptr);
  handlers().caught.erase(found);
}

void remember_signal(int signal) {
  const SignalsBlocked blocked;
  const std::lock_guard lock{handlers().lock};
  catch_signal(signal).remember = true;
}

bool was_remembered(int signal) {
  return handlers().remembered.at(static_cast<std::size_t>(signal));
}

void forget_inherited_listeners() {
  handlers().lock.unlock();  // The thread that held it, if any, was not copied.
  for (const auto& [signal, caught] : handlers().caught) {
    ::sigaction(signal, &caught.old_action, nullptr);
  }
  handlers().caught.clear();
  for (auto& remembered : handlers().remembered) remembered = false;
  handlers().process = ::getpid();
}

void unblock_all_signals() {
  sigset_t none;
  ::sigemptyset(&none);
  ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

std::string signal_name(int signal) {
  const char* const name = ::sigabbrev_np(signal);
  return name != nullptr ? std::string{"SIG"} + name : "signal " + std::to_string(signal);
}

SignalsBlocked::SignalsBlocked() {
  sigset_t all;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &mask_afterwards_);
}

SignalsBlocked::~SignalsBlocked() { ::pthread_sigmask(SIG_SETMASK, &mask_afterwards_, nullptr); }

}  // namespace eventloop::detail
