#include "eventloop/daemon/rerun.hpp"

#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <thread>

#include "eventloop/system/file_id.hpp"
#include "eventloop/system/pipe.hpp"
#include "eventloop/system/signal_mask.hpp"
#include "eventloop/system/stdio_buffers.hpp"

namespace eventloop::detail {
namespace {

// Its value is "PID DESCRIPTOR", and then any signals that are held back. One build writes it and
// the next reads it, so it can only grow at its end.
constexpr const char* handover_variable = "EVENTLOOP_HANDOVER";

std::map<int, FileId> files_above_stderr() {
  std::map<int, FileId> files;
  const int table_size = descriptor_table_size();
  for (int number = STDERR_FILENO + 1; number < table_size; ++number) {
    if (::fcntl(number, F_GETFD) >= 0) files[number] = FileId::of(number);
  }
  return files;
}

struct Rerun {
  // The path as it was given to execve(), with its links unresolved: a deploy may switch one.
  std::string program = reinterpret_cast<const char*>(::getauxval(AT_EXECFN));  // NOLINT(*-to-ptr)
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
  std::string directory;
  std::map<int, FileId> given = files_above_stderr();
  std::map<int, Fd> spares;  // Copies of those, by the number that each had.
  std::set<int> held_back;

  pid_t wanted_by = 0;  // A pid and not a bool, or a forked child's exit() would do it too.
  Handover handover;
};

Rerun* rerun = nullptr;  // Never destroyed: it is needed after the static objects have gone.

// Runs before main() and before any static object is made, so nothing has been changed yet.
[[gnu::constructor(101)]] void note_how_we_were_started() {
  rerun = new Rerun;
  std::ifstream command_line{"/proc/self/cmdline"};
  for (std::string word; std::getline(command_line, word, '\0');) rerun->arguments.push_back(word);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view{*entry}.starts_with(handover_variable)) {
      rerun->environment.emplace_back(*entry);
    }
  }
  // Unlike getcwd(), this keeps the links that the shell came by.
  char* const directory = ::get_current_dir_name();
  rerun->directory = directory != nullptr ? directory : "/";
  std::free(directory);
}

std::vector<char*> as_c_array(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);  // It ends with a null.
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

void keep_only_the_lock_and_what_we_were_given() {
  for (const auto& [number, file] : files_above_stderr()) ::fcntl(number, F_SETFD, FD_CLOEXEC);
  for (const auto& [number, spare] : rerun->spares) ::dup2(spare.get(), number);
  const int lock = rerun->handover.pid_file ? rerun->handover.pid_file->file().get() : -1;
  ::fcntl(lock, F_SETFD, 0);
  rerun->environment.push_back(std::string{handover_variable} + '=' + std::to_string(::getpid()) +
                               ' ' + std::to_string(lock));
  ::alarm(0);
}

// A blocked signal waits until the next program listens for it. So none is lost in between, and
// none meets the default action.
void hold_back_for_next_program(SignalListener& listener, int signal) {
  SignalsBlocked blocked{signal};
  blocked.block_afterwards(signal);
  // Raised after the old action is back: if that is to ignore it, as under nohup, putting it back
  // drops a signal that is waiting.
  const bool has_come = listener.unheard(signal) > 0 || is_held_back(signal);
  listener.stop_listening(signal);
  if (has_come) ::raise(signal);
}

// Returns only if it fails.
std::system_error execute() {
  // Relative paths must mean what they meant before.
  if (::chdir(rerun->directory.c_str()) != 0) return errno_error("restart in", rerun->directory);
  ::execve(rerun->program.c_str(), as_c_array(rerun->arguments).data(),
           as_c_array(rerun->environment).data());
  return errno_error("restart", rerun->program);
}

// It keeps trying for three seconds, because a deploy may be replacing the file just now.
void execute_or_exit() {
  Handover& handover = rerun->handover;
  flush_standard_streams();  // exit() would do it only after this.
  keep_only_the_lock_and_what_we_were_given();
  for (const int signal : handover.signals->signals()) {
    hold_back_for_next_program(*handover.signals, signal);
    rerun->environment.back() += ' ' + std::to_string(signal);
  }
  for (int tries = 1; !is_held_back(SIGINT) && !is_held_back(SIGTERM); ++tries) {
    const std::system_error error = execute();
    if (tries > 30) {
      handover.log->write(std::string{"error: "} + error.what(), true);
      handover.pid_file.reset();
      ::_exit(EXIT_FAILURE);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{100});
  }
  handover.pid_file.reset();
}

// exit() calls this after the program's static objects have been destroyed. What is registered
// this late runs later still: after those of shared libraries too.
[[gnu::destructor(101)]] void go_last() {
  if (rerun->wanted_by == ::getpid()) std::atexit(execute_or_exit);
}

}  // namespace

void make_room_for_given_descriptors() {
  if (rerun->given.empty()) return;
  const Fd placeholder = own(::open("/dev/null", O_PATH | O_CLOEXEC), "open", "/dev/null");
  const int above_them = rerun->given.rbegin()->first + 1;
  for (const auto& [number, file] : rerun->given) {
    rerun->spares[number] = own(::fcntl(placeholder.get(), F_DUPFD_CLOEXEC, above_them), "dup");
  }
}

void keep_given_descriptors() {
  for (const auto& [number, file] : rerun->given) {
    if (FileId::of(number) != file) {
      rerun->spares.erase(number);  // The program has closed it.
    } else if (::dup3(number, rerun->spares.at(number).get(), O_CLOEXEC) < 0) {
      throw errno_error("keep a descriptor for the restart");
    }
  }
}

void rerun_at_exit(Handover handover) {
  rerun->wanted_by = ::getpid();
  rerun->handover = std::move(handover);
}

std::optional<Fd> take_handover() {
  const char* const handover = std::getenv(handover_variable);
  pid_t meant_for = 0;
  int kept = -1;
  std::istringstream fields{handover != nullptr ? handover : ""};
  fields >> meant_for >> kept;
  ::unsetenv(handover_variable);
  if (meant_for != ::getpid()) return std::nullopt;
  for (int signal = 0; fields >> signal;) rerun->held_back.insert(signal);
  rerun->given.erase(kept);
  ::fcntl(kept, F_SETFD, FD_CLOEXEC);
  return Fd{kept};
}

bool was_held_back(int signal) { return rerun->held_back.contains(signal); }

}  // namespace eventloop::detail
