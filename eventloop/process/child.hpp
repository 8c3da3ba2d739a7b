// Owns a child process as Fd owns a descriptor: when this goes, the child's whole process group is
// killed and the child is reaped, so there is neither an orphan nor a zombie.
//
//   Child child{Command{{"sleep", "1"}}};
//   child.reap_if_exited();
//   if (!child.has_exited()) return child.when_exited(loop().now());
//   std::cout << child.status();
//
// The destructor sleeps until what it has killed is dead. That is usually well under a millisecond.
#pragma once

#include <unistd.h>

#include <csignal>
#include <optional>

#include "eventloop/core/next.hpp"
#include "eventloop/process/exit_status.hpp"
#include "eventloop/process/launch.hpp"

namespace eventloop::detail {

class Child {
 public:
  explicit Child(const Program& program);  // Throws std::system_error.
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  pid_t pid() const { return process_.pid; }
  Fd& in() { return process_.in; }
  Fd& out() { return process_.out; }
  Fd& err() { return process_.err; }

  // An exited child is a zombie until its parent reaps it, by asking for its status.
  void reap_if_exited();
  Next when_exited(TimePoint now);
  bool has_exited() const { return status_.has_value(); }  // As far as we have seen.
  const ExitStatus& status() const { return *status_; }

  // Once it has exited: whether everything that it started has ended too.
  bool group_is_empty() const;

  // False when the kernel refused.
  bool signal(int number) const { return !has_exited() && send(pid(), number); }
  bool signal_group(int number) const { return send(-pid(), number); }
  bool kill_and_reap();  // Its whole group too. This sleeps, like the destructor.

 private:
  std::optional<siginfo_t> wait(int options) const;
  void note_exit(const std::optional<siginfo_t>& info);
  bool send(pid_t target, int number) const;

  pid_t parent_ = ::getpid();
  Launched process_;
  Fd pidfd_;  // Readable once the child has exited. Closed where the system has no such thing.
  std::optional<ExitStatus> status_;
  mutable pid_t last_member_seen_ = 0;  // Asking after that one first saves a search.
};

}  // namespace eventloop::detail
