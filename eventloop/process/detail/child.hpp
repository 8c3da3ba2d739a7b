// Owns a child process as Fd owns a descriptor: when this goes, the child's whole process group is
// killed and the child is reaped, so there is neither an orphan nor a zombie.
//
//   Child child{Command{{"sleep", "1"}}};
//   if (!child.has_exited()) return child.when_exited(loop().now());
//   std::cout << child.status();
#pragma once

#include <csignal>
#include <optional>

#include "eventloop/core/next.hpp"
#include "eventloop/process/detail/launch.hpp"
#include "eventloop/process/exit_status.hpp"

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

  bool has_exited();
  Next when_exited(TimePoint now);
  const ExitStatus& status() const { return *status_; }  // Once it has exited.

  // Once it has exited: whether everything that it started has ended too.
  bool group_has_ended();

  // False when the kernel refused.
  bool signal(int number) { return kill(pid(), number); }
  bool signal_group(int number) { return kill(-pid(), number); }

 private:
  bool kill(pid_t target, int number);
  std::optional<siginfo_t> wait(int options) const;
  bool reap_orphans() const;

  Launched process_;
  std::optional<ExitStatus> status_;
  bool reaped_ = false;
};

}  // namespace eventloop::detail
