// The process's signal handler. A handler interrupts any line of any thread, so it can safely do
// almost nothing: ours counts the signal and writes to a descriptor, and a loop does the rest. This
// is the "self-pipe trick". (signalfd needs the signal blocked in every thread, and hides Ctrl-C
// from gdb.)
//
//   SignalListener listener;
//   listener.listen_for(SIGINT);  // Now Ctrl-C makes listener.doorbell() readable.
//   for (const int signal : listener.take_arrivals()) { ... }
#pragma once

#include <csignal>
#include <map>
#include <string>
#include <vector>

#include "eventloop/core/fd.hpp"

namespace eventloop::detail {

class SignalListener {
 public:
  SignalListener();
  SignalListener(const SignalListener&) = delete;
  SignalListener& operator=(const SignalListener&) = delete;
  ~SignalListener();

  // A signal's first listener installs our handler, and the old one returns when its last stops.
  void listen_for(int signal);  // Throws std::invalid_argument for SIGKILL, a fault and such.
  void stop_listening(int signal) noexcept;
  std::vector<int> signals() const;

  Fd& doorbell() { return doorbell_; }
  std::vector<int> take_arrivals();    // Those that have come since the last call, each once.
  unsigned unheard(int signal) const;  // How often it has come since then.

 private:
  Fd doorbell_;  // An eventfd: a counter that the handler adds to, readable while it is not zero.
  std::map<int, unsigned> heard_;  // For each signal, times_caught() when it was last taken.
};

unsigned times_caught(int signal);
std::size_t listeners_for(int signal);

// Whether the program neither ignores it nor has a handler of its own. Listeners do not count.
bool has_default_action(int signal);

// From now on this signal is caught, and once it has come, even later listeners hear it.
void latch_signal(int signal);
bool has_latched(int signal);

// For a forked child, which has a copy of the parent's listeners. Does nothing elsewhere.
void forget_inherited_listeners();

void require_signal_number(int signal);  // Throws std::invalid_argument if there is no such.

// "SIGTERM".
std::string signal_name(int signal);

}  // namespace eventloop::detail
