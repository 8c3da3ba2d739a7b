// Linked into the checks and the foreman, to keep a learner's slip from harming anything else.

#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

// A pid that was never set, or that a failed fork() gave, is 0 or -1. To kill() these mean "my
// whole group" and "every process that I own", which would end the learner's session.
extern "C" int kill(pid_t pid, int sig) noexcept {
  if (pid < -1 || pid > 1) return static_cast<int>(::syscall(SYS_kill, pid, sig));
  std::fprintf(stderr, "kill(%d, ...) was refused: that is no child's pid, nor its group's\n", pid);
  std::abort();
}

extern "C" int killpg(pid_t pgrp, int sig) noexcept { return kill(-pgrp, sig); }

// The last one lets bad luck be preloaded.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" const char* __asan_default_options() {
  return "detect_leaks=0:hard_rss_limit_mb=2000:detect_stack_use_after_return=1:"
         "verify_asan_link_order=0";
}
