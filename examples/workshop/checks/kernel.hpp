// The linker's --wrap sends the loop's calls of poll() and epoll through kernel.cpp. So a check can
// count them, and make one go wrong.
#pragma once

struct Kernel {
  long descriptors_handed_over = 0;  // In calls of poll() and epoll_ctl().
  bool notes_epoll_wait = false;
  bool fails_next_sleep = false;

  // The real kernel may stretch a timeout a little. This stretches it by a lot.
  bool stretches_timeouts = false;
  long sleeps_ended_by_timeout = 0;
};

inline Kernel kernel;
