// Blocking a signal holds it back until it is unblocked. Each thread has its own set of those.
//
//   {
//     const SignalsBlocked blocked;
//     change_what_a_handler_reads();
//   }  // A signal that came meanwhile is handled here.
#pragma once

#include <csignal>
#include <optional>

namespace eventloop::detail {

// While one of these exists, signals to this thread are held back: all of them, or just one.
class SignalsBlocked {
 public:
  explicit SignalsBlocked(std::optional<int> only = std::nullopt);
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked();

  void unblock_afterwards(int signal) { ::sigdelset(&mask_afterwards_, signal); }
  void block_afterwards(int signal) { ::sigaddset(&mask_afterwards_, signal); }
  void discard_one() const;  // Of those held back, if there is one.

 private:
  sigset_t blocked_{};
  sigset_t mask_afterwards_{};
};

bool is_blocked(int signal);
bool is_held_back(int signal);  // It has come, and is blocked.
void unblock_all_signals();

}  // namespace eventloop::detail
