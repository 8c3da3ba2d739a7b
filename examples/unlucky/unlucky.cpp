// The functions at the end of this file have the names of system calls, so the program calls them
// in place of the C library's. Each may play a trick, and passes the call on.

#include "unlucky.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <span>
#include <vector>

namespace unlucky {
namespace {

using Kind = Trick::Kind;

// Each descriptor has dice of its own for each kind of trick. With one sequence for all, a timer
// that came a pass sooner would change every throw after it, and the run would not replay.
struct Record {
  std::array<std::atomic<std::uint64_t>, 5> throws;
  std::atomic<bool> was_late;
  std::atomic<std::uint64_t> epoll_data;
};

constexpr std::size_t table_size = 4096;
std::array<Record, table_size> records;
std::atomic<pid_t> unlucky_process = 0;  // A forked child has another pid, and is left alone.
std::uint64_t the_seed = 0;
const Spell::Listener* the_listener = nullptr;
// An edge-triggered or one-shot report is not repeated, so what we held back would be lost.
std::atomic<bool> reports_come_once = false;
// The pipes to which this program has made an atomic write. Its forked children share the table.
std::atomic<ino_t>* atomic_pipes = nullptr;

bool is_unlucky() { return unlucky_process != 0 && unlucky_process == ::getpid(); }
Record& record_of(int fd) { return records[static_cast<std::size_t>(fd) % table_size]; }

// Multiplying and shifting scatters numbers that are close together.
std::uint64_t throw_dice(Kind kind, int fd) {
  const auto index = static_cast<std::size_t>(kind);
  std::uint64_t number = record_of(fd).throws[index]++;
  for (const std::uint64_t part : {the_seed, std::uint64_t{index}, std::uint64_t(fd)}) {
    number = (number + part + 1) * 0x9e3779b97f4a7c15;
    number ^= number >> 32U;
  }
  return number;
}

// Every trick goes through here.
void report(const Trick& trick) {
  thread_local bool is_reporting = false;  // The listener may itself read and write.
  if (!*the_listener || is_reporting) return;
  is_reporting = true;
  (*the_listener)(trick);
  is_reporting = false;
}

// ---- Reads and writes. Only a stream of bytes can be cut: no datagram, eventfd or disk file.

bool is_stream_socket(int fd) {
  int type = 0;
  socklen_t size = sizeof type;
  return ::getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &size) == 0 && type == SOCK_STREAM;
}

ino_t pipe_behind(int fd) {  // Or 0.
  struct stat status {};
  return ::fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode) ? status.st_ino : 0;
}

// Makes the call for all that was `asked`, or three times in four for less than is `possible`.
ssize_t cut(Kind kind, int fd, std::size_t asked, std::size_t possible, auto call) {
  const std::uint64_t dice = possible > 1 ? throw_dice(kind, fd) : 0;
  if (dice % 4 == 0) return call(asked);
  const std::size_t size = 1 + dice / 4 % (possible - 1);
  const ssize_t done = call(size);
  if (done == static_cast<ssize_t>(size)) report({kind, fd, size, possible});
  return done;
}

// As if the rest were still on its way. What was written atomically arrives in one piece.
ssize_t unlucky_read(int fd, std::size_t size, auto call) {
  int waiting = 0;
  if (!is_unlucky() || reports_come_once || ::ioctl(fd, FIONREAD, &waiting) != 0) return call(size);
  const ino_t pipe = pipe_behind(fd);
  const bool may_cut = pipe != 0 ? atomic_pipes[pipe % table_size] != pipe : is_stream_socket(fd);
  const std::size_t possible = std::min(size, static_cast<std::size_t>(waiting));
  return may_cut ? cut(Kind::ShortRead, fd, size, possible, call) : call(size);
}

// As if the buffer were nearly full. A blocking write would wait for room, so it is not cut.
ssize_t unlucky_write(int fd, std::size_t size, bool never_waits, auto call) {
  if (unlucky_process == 0) return call(size);
  const ino_t pipe = pipe_behind(fd);
  if (pipe != 0 && size <= PIPE_BUF) atomic_pipes[pipe % table_size] = pipe;
  const bool may_cut = is_unlucky() && !reports_come_once &&
                       (pipe != 0 ? size > PIPE_BUF : is_stream_socket(fd)) &&
                       (never_waits || (::fcntl(fd, F_GETFL) & O_NONBLOCK) != 0);
  return may_cut ? cut(Kind::ShortWrite, fd, size, size, call) : call(size);
}

// ---- Sleeps.

bool interrupts(int timeout) {
  if (timeout == 0 || throw_dice(Kind::Interrupted, -1) % 4 != 0) return false;
  report({Kind::Interrupted});
  errno = EINTR;
  return true;
}

// Ctrl-Z is enough to interrupt epoll_wait(), but poll() fails only if a handler runs.
bool has_a_signal_handler() {
  const std::array signals{SIGINT, SIGTERM, SIGHUP, SIGCHLD, SIGALRM, SIGUSR1, SIGUSR2, SIGWINCH};
  return std::any_of(signals.begin(), signals.end(), [](int signal) {
    struct sigaction action {};
    ::sigaction(signal, nullptr, &action);
    return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
  });
}

// Never the only one that is ready, for then the sleep would not have ended; nor twice running.
bool is_late(int fd, std::size_t ready) {
  if (record_of(fd).was_late.exchange(false) || ready < 2 || reports_come_once) return false;
  if (throw_dice(Kind::Late, fd) % 4 != 0) return false;
  record_of(fd).was_late = true;
  report({Kind::Late, fd});
  return true;
}

// Gives the number of reports that are left. A timerfd keeps to its time, and takes no part: the
// pass in which it shows up differs from run to run.
int disturb(std::span<epoll_event> reports) {
  struct Ready {
    int fd;
    epoll_event event;
    std::uint64_t place = 0;
  };
  std::vector<Ready> ready;
  std::size_t count = 0;
  for (const epoll_event event : reports) {
    int fd = 0;
    while (fd < int{table_size} && record_of(fd).epoll_data != ~event.data.u64) ++fd;
    itimerspec setting{};
    if (fd == table_size || ::timerfd_gettime(fd, &setting) == 0) {
      reports[count++] = event;
    } else {
      ready.push_back({fd, event});
    }
  }
  std::size_t left = ready.size();
  std::erase_if(ready, [&](const Ready& one) { return is_late(one.fd, left) && --left > 0; });
  for (Ready& one : ready) one.place = left > 1 ? throw_dice(Kind::Reordered, one.fd) : 0;
  const auto sooner = [](const Ready& a, const Ready& b) { return a.place < b.place; };
  if (!std::is_sorted(ready.begin(), ready.end(), sooner)) {
    std::sort(ready.begin(), ready.end(), sooner);
    report({Kind::Reordered, ready.front().fd, 0, left});
  }
  for (const Ready& one : ready) reports[count++] = one.event;
  return static_cast<int>(count);
}

// epoll_wait() gives back only the data, so we note whose it is. It is stored inverted, so that
// an unused record matches no likely value.
void note_watch(int fd, const epoll_event& event) {
  if ((event.events & (EPOLLET | EPOLLONESHOT)) != 0) reports_come_once = true;
  for (Record& record : records) {
    if (record.epoll_data == ~event.data.u64) record.epoll_data = 0;
  }
  record_of(fd).epoll_data = ~event.data.u64;
}

template <class Function>
Function* from_c_library(Function& /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

}  // namespace

Spell::Spell(std::uint64_t seed, Listener listener) : listener_(std::move(listener)) {
  static void* const shared = ::mmap(nullptr, table_size * sizeof(ino_t), PROT_READ | PROT_WRITE,
                                     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  atomic_pipes = static_cast<std::atomic<ino_t>*>(shared);
  for (Record& record : records) {
    for (auto& count : record.throws) count = 0;
    record.was_late = false;
  }
  reports_come_once = false;
  the_seed = seed;
  the_listener = &listener_;
  unlucky_process = ::getpid();
}

Spell::~Spell() { unlucky_process = 0; }

std::string in_words(const Trick& trick) {
  const std::string descriptor = "descriptor " + std::to_string(trick.descriptor);
  const std::string possible = std::to_string(trick.possible);
  const std::string part = std::to_string(trick.done) + " of " + possible + " bytes";
  switch (trick.kind) {
    case Kind::ShortRead:
      return "a read of " + descriptor + " gave " + part;
    case Kind::ShortWrite:
      return "a write to " + descriptor + " took " + part;
    case Kind::Late:
      return descriptor + " was reported a pass late";
    case Kind::Reordered:
      return possible + " ready descriptors changed places, and " + descriptor + " came first";
    case Kind::Interrupted:
      break;
  }
  return "a sleep was interrupted";
}

}  // namespace unlucky

// ---- The system calls.

using namespace unlucky;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

ssize_t read(int fd, void* to, size_t size) {
  static const auto real = from_c_library(read, "read");
  return unlucky_read(fd, size, [&](size_t part) { return real(fd, to, part); });
}

ssize_t recv(int fd, void* to, size_t size, int flags) {
  static const auto real = from_c_library(recv, "recv");
  if ((flags & ~MSG_DONTWAIT) != 0) return real(fd, to, size, flags);  // Such as MSG_WAITALL.
  return unlucky_read(fd, size, [&](size_t part) { return real(fd, to, part, flags); });
}

ssize_t write(int fd, const void* from, size_t size) {
  static const auto real = from_c_library(write, "write");
  return unlucky_write(fd, size, false, [&](size_t part) { return real(fd, from, part); });
}

ssize_t send(int fd, const void* from, size_t size, int flags) {
  static const auto real = from_c_library(send, "send");
  return unlucky_write(fd, size, (flags & MSG_DONTWAIT) != 0,
                       [&](size_t part) { return real(fd, from, part, flags); });
}

// The library uses these two, with one buffer, on descriptors that it may not make non-blocking.
ssize_t preadv2(int fd, const iovec* to, int count, off_t at, int flags) {
  static const auto real = from_c_library(preadv2, "preadv2");
  if (count != 1) return real(fd, to, count, at, flags);
  return unlucky_read(fd, to->iov_len, [&](size_t part) {
    const iovec shorter{to->iov_base, part};
    return real(fd, &shorter, 1, at, flags);
  });
}

ssize_t pwritev2(int fd, const iovec* from, int count, off_t at, int flags) {
  static const auto real = from_c_library(pwritev2, "pwritev2");
  if (count != 1) return real(fd, from, count, at, flags);
  return unlucky_write(fd, from->iov_len, (flags & RWF_NOWAIT) != 0, [&](size_t part) {
    const iovec shorter{from->iov_base, part};
    return real(fd, &shorter, 1, at, flags);
  });
}

int epoll_ctl(int epoll, int change, int fd, epoll_event* event) noexcept {
  static const auto real = from_c_library(epoll_ctl, "epoll_ctl");
  if (is_unlucky() && change != EPOLL_CTL_DEL && event != nullptr) note_watch(fd, *event);
  return real(epoll, change, fd, event);
}

int epoll_wait(int epoll, epoll_event* reports, int room, int timeout) {
  static const auto real = from_c_library(epoll_wait, "epoll_wait");
  if (!is_unlucky()) return real(epoll, reports, room, timeout);
  const int count = interrupts(timeout) ? -1 : real(epoll, reports, room, timeout);
  return count > 0 ? disturb({reports, static_cast<size_t>(count)}) : count;
}

int poll(pollfd* watches, nfds_t size, int timeout) {
  static const auto real = from_c_library(poll, "poll");
  if (!is_unlucky()) return real(watches, size, timeout);
  int count = has_a_signal_handler() && interrupts(timeout) ? -1 : real(watches, size, timeout);
  for (pollfd& watch : std::span{watches, count > 0 ? size : 0}) {
    if (watch.revents == 0 || !is_late(watch.fd, static_cast<size_t>(count))) continue;
    watch.revents = 0;
    --count;
  }
  return count;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
