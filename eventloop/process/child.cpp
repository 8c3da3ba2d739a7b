#include "eventloop/process/child.hpp"

#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

namespace eventloop::detail {
namespace {

using namespace std::chrono_literals;

// A descriptor that stands for a process, so that a loop can wait for its exit as for anything
// else.
Fd open_pidfd(pid_t pid) {
  thread_local bool missing = false;  // As under valgrind, which warns each time that we ask.
  if (missing) return {};
  Fd pidfd{static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)), "its exit"};
  missing = !pidfd.is_open() && errno == ENOSYS;
  return above_stdio(std::move(pidfd));
}

bool is_live_member(pid_t process, pid_t group) {
  if (process <= 0 || ::getpgid(process) != group) return false;
  std::string stat;  // "123 (name) Z ..." for a zombie.
  std::getline(std::ifstream{"/proc/" + std::to_string(process) + "/stat"}, stat);
  return !stat.empty() && stat.compare(stat.rfind(')') + 1, 2, " Z") != 0;
}

}  // namespace

Child::Child(const Program& program) : process_(launch(program)), pidfd_(open_pidfd(pid())) {}

Next Child::when_exited(TimePoint now) {
  return pidfd_.is_open() ? Next::when_readable(pidfd_) : Next::at(now + 5ms);
}

void Child::reap_if_exited() {
  if (has_exited()) return;
  const std::optional<siginfo_t> info = wait(WNOHANG);
  if (!info || info->si_pid != 0) note_exit(info);
}

// Empty when other code has reaped the child.
std::optional<siginfo_t> Child::wait(int options) const {
  constexpr auto by_pidfd = static_cast<idtype_t>(3);  // P_PIDFD, which older headers lack.
  const auto id = static_cast<id_t>(pidfd_.is_open() ? pidfd_.get() : pid());
  siginfo_t info{};
  while (::waitid(pidfd_.is_open() ? by_pidfd : P_PID, id, &info, WEXITED | options) != 0) {
    if (errno != EINTR) return std::nullopt;
  }
  return info;
}

void Child::note_exit(const std::optional<siginfo_t>& info) {
  status_ = ExitStatus{.exception_text = read_what_is_there(process_.exception)};
  if (info && info->si_code == CLD_EXITED) status_->code = info->si_status;
  if (info && info->si_code != CLD_EXITED) status_->signal = info->si_status;
}

// Signal 0 only asks whether anyone is there. But a zombie counts until it is reaped, which in a
// container may be never, so a "yes" has to be checked.
bool Child::group_is_empty() const {
  if (!signal_group(0)) return true;
  if (is_live_member(last_member_seen_, pid())) return false;
  bool has_zombies = false;
  std::error_code no_proc;
  for (const auto& entry : std::filesystem::directory_iterator{"/proc", no_proc}) {
    last_member_seen_ = std::atoi(entry.path().filename().c_str());
    if (is_live_member(last_member_seen_, pid())) return false;
    if (last_member_seen_ > 0 && ::getpgid(last_member_seen_) == pid()) has_zombies = true;
  }
  return has_zombies;
}

// Once the child is reaped, its number stays taken only while its group has members. So a process
// with that number is a stranger, and so is that one's group.
bool Child::send(pid_t target, int number) const {
  const bool is_still_ours =
      has_exited() ? ::kill(pid(), 0) != 0 && errno == ESRCH : wait(WNOHANG | WNOWAIT).has_value();
  return pid() > 1 && is_still_ours && ::kill(target, number) == 0;
}

// SIGKILL cannot be caught, so this wait is short. But a child that has become another user, as
// under sudo, cannot be killed by us, and waiting for that one could take for ever.
bool Child::kill_and_reap() {
  signal_group(SIGKILL);
  reap_if_exited();
  if (signal(SIGKILL)) note_exit(wait(0));
  return has_exited();
}

// A process whose parent has died goes to process 1, and in a container that may be us. So the rest
// of the group may be ours to reap. They get about a second, in case one could not be killed.
Child::~Child() {
  if (::getpid() != parent_) return;  // We are a forked copy, and the child is not ours.
  kill_and_reap();
  for (int pauses = 0; pauses < 1000 && signal_group(0);) {
    const pid_t orphan = ::waitpid(-pid(), nullptr, WNOHANG);
    if (orphan < 0) return;  // None is ours.
    if (orphan > 0) continue;
    ::usleep(1000);
    ++pauses;
  }
}

}  // namespace eventloop::detail
