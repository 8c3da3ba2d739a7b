// The process's signal handler. A handler interrupts any line of any thread, so it can safely do
// almost nothing: ours writes to a descriptor for each listener, and the loops do the rest.
// (signalfd would need the signal blocked in every thread, and hides Ctrl-C from gdb.)
//
//   listen_for_signal(SIGINT, wake_up);  // Now Ctrl-C makes this eventfd readable.
//   stop_listening(SIGINT, wake_up);
#pragma once

#include <csignal>
#include <optional>
#include <string>

#include "eventloop/core/fd.hpp"

namespace eventloop::detail {

// The first listener for a signal installs our handler; the old one returns when the last stops.
void listen_for_signal(int signal, const Fd& wake_up);
void stop_listening(int signal, const Fd& wake_up) noexcept;

// How often our handler has run for it. This grows before any listener is woken.
unsigned times_caught(int signal);

// Whether the program neither ignores it nor has a handler of its own. Listeners do not count.
bool has_default_action(int signal);

bool is_blocked(int signal);  // In this thread.

// How many listen for it, less the stand-ins: those that only want to do the default action in
// good order, and so give way to any other. A stand-in adds 1 here, and -1 when it stops.
std::size_t listeners_for(int signal);
void count_stand_in(int signal, int change);

// From now on, catch this signal and remember it, for was_remembered() and for later listeners.
void remember_signal(int signal);
bool was_remembered(int signal);

// For a forked child, which has a copy of the parent's listeners. Does nothing elsewhere.
void forget_inherited_listeners();

void unblock_all_signals();

// "SIGTERM".
std::string signal_name(int signal);

// While one of these exists, signals to this thread are held back: all of them, or just one.
class SignalsBlocked {
 public:
  explicit SignalsBlocked(std::optional<int> only = std::nullopt);
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked();

  void unblock_afterwards(int signal) { ::sigdelset(&mask_afterwards_, signal); }
  void discard_one() const;  // Of those held back, if there is one.

 private:
  sigset_t blocked_{};
  sigset_t mask_afterwards_{};
};

}  // namespace eventloop::detail
