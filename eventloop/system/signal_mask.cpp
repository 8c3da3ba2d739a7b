#include "eventloop/system/signal_mask.hpp"

namespace eventloop::detail {

SignalsBlocked::SignalsBlocked(std::optional<int> only) {
  only ? ::sigaddset(&blocked_, *only) : ::sigfillset(&blocked_);
  ::pthread_sigmask(SIG_BLOCK, &blocked_, &mask_afterwards_);
}

SignalsBlocked::~SignalsBlocked() { ::pthread_sigmask(SIG_SETMASK, &mask_afterwards_, nullptr); }

void SignalsBlocked::discard_one() const {
  const timespec no_wait{};
  ::sigtimedwait(&blocked_, nullptr, &no_wait);
}

bool is_blocked(int signal) {
  sigset_t blocked{};
  ::pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  return ::sigismember(&blocked, signal) == 1;
}

bool is_held_back(int signal) {
  sigset_t waiting{};
  ::sigpending(&waiting);
  return ::sigismember(&waiting, signal) == 1;
}

void unblock_all_signals() {
  const sigset_t none{};
  ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

}  // namespace eventloop::detail
