// Executes this program again, as it was first started, in the same process: the pid stays, and so
// does the lock on the pid file. That is the very last thing that exit() does, so main() returns
// and every destructor runs first.
//
//   rerun_at_exit({std::move(pid_file), signals, log});  // And in the new program ...
//   take_handover();                                     // ... this gives the locked file.
#pragma once

#include <optional>

#include "eventloop/daemon/log.hpp"
#include "eventloop/daemon/pid_file.hpp"
#include "eventloop/system/signals.hpp"

namespace eventloop::detail {

// What has to outlive the daemon.
struct Handover {
  std::unique_ptr<PidFile> pid_file;        // May be null.
  std::shared_ptr<SignalListener> signals;  // SIGINT or SIGTERM calls it off. Others are passed on.
  std::shared_ptr<Log> log;                 // Says why, if it fails. The exit code is then 1.
};

// The shutdown may close descriptors that we were started with, so call the second before it. Call
// the first at start-up: by the time that the copies are made, there may be no numbers left for
// them.
void make_room_for_given_descriptors();
void keep_given_descriptors();

void rerun_at_exit(Handover handover);

// Empty on a first start. The Fd is closed if there was no pid file.
std::optional<Fd> take_handover();

// After that: whether the last program blocked this signal only to keep it for us.
bool was_held_back(int signal);

}  // namespace eventloop::detail
