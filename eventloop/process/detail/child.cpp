#include "eventloop/process/detail/child.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

namespace eventloop::detail {
namespace {

using namespace std::chrono_literals;

// A zombie is a member of its group until it is reaped, which in a container may be never.
bool has_only_zombies(pid_t group) {
  bool found_one = false;
  std::error_code no_proc;
  for (const auto& entry : std::filesystem::directory_iterator{"/proc", no_proc}) {
    const pid_t member = std::atoi(entry.path().filename().c_str());
    if (member <= 0 || ::getpgid(member) != group) continue;
    std::string stat;  // "123 (name) Z ..."
    std::getline(std::ifstream{entry.path() / "stat"}, stat);
    if (stat.find(") Z ") == std::string::npos) return false;
    found_one = true;
  }
  return found_one;
}

}  // namespace

Child::Child(const Program& program) : process_(launch(program)) {}

Child::~Child() {
  // SIGKILL cannot be caught, so this wait is short. But a child that has become another user, as
  // under sudo, cannot be killed by us, and waiting for that one could take for ever.
  signal_group(SIGKILL);
  if (!reaped_) reaped_ = wait(status_ || signal(SIGKILL) ? 0 : WNOHANG).has_value();
  // For the same reason, the rest of the group gets only about a second to be reaped.
  for (int tries = 0; tries < 1000 && signal_group(0) && !reap_orphans(); ++tries) ::usleep(1000);
}

// WNOWAIT leaves the child a zombie for now. That keeps its number taken, so that signalling the
// rest of its group cannot hit a stranger.
bool Child::has_exited() {
  if (status_) return true;
  const std::optional<siginfo_t> info = wait(WNOHANG | WNOWAIT);
  if (info && info->si_pid == 0) return false;
  status_ = ExitStatus{.exception_text = std::move(process_.exception_text)};
  status_->exception_text += read_what_is_there(process_.exception);
  if (info && info->si_code == CLD_EXITED) status_->code = info->si_status;
  if (info && info->si_code != CLD_EXITED) status_->signal = info->si_status;
  return true;
}

Next Child::when_exited(TimePoint now) {
  if (status_) return Next::when_woken();
  return process_.pidfd.is_open() ? Next::when_readable(process_.pidfd) : Next::at(now + 5ms);
}

// Reaping first makes the usual answer cheap: the group is then empty.
bool Child::group_has_ended() {
  if (!reaped_) reaped_ = wait(WNOHANG).has_value();
  return !signal_group(0) || has_only_zombies(pid());
}

// Once the child is reaped, its number stays taken only while its group has members. So a process
// with that number is a stranger, and so is that one's group.
bool Child::kill(pid_t target, int number) {
  const bool is_still_ours =
      reaped_ ? ::kill(pid(), 0) != 0 && errno == ESRCH : wait(WNOHANG | WNOWAIT).has_value();
  return pid() > 1 && is_still_ours && ::kill(target, number) == 0;
}

// A process whose parent has died goes to process 1, and in a container that may be us. True when
// none of the group is left for us to reap.
bool Child::reap_orphans() const {
  while (true) {
    const pid_t reaped = ::waitpid(-pid(), nullptr, WNOHANG);
    if (reaped <= 0) return reaped < 0;
  }
}

// Empty when other code has reaped the child.
std::optional<siginfo_t> Child::wait(int options) const {
  constexpr auto by_pidfd = static_cast<idtype_t>(3);  // P_PIDFD, which older headers lack.
  const auto id = static_cast<id_t>(process_.pidfd.is_open() ? process_.pidfd.get() : pid());
  siginfo_t info{};
  while (::waitid(process_.pidfd.is_open() ? by_pidfd : P_PID, id, &info, WEXITED | options) != 0) {
    if (errno != EINTR) return std::nullopt;
  }
  return info;
}

}  // namespace eventloop::detail
