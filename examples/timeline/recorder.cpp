#include "recorder.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <iostream>

#include "eventloop/system/pipe.hpp"

namespace timeline {
namespace {

using eventloop::Fd;
using eventloop::detail::errno_error;
using eventloop::detail::own;
using std::chrono::steady_clock;

constexpr std::size_t max_entries = 4000;  // Enough for the steps that are drawn.
constexpr std::size_t max_line = 4096;

// For a variable that holds a list.
void put_first_in(const char* variable, const std::string& value) {
  const char* const inherited = std::getenv(variable);
  ::setenv(variable, (inherited == nullptr ? value : value + ':' + inherited).c_str(), 1);
}

// For the child of a fork. In a session of its own it gets Ctrl-C once, from us.
[[noreturn]] void become(char** argv, int output, const Scratch& scratch) {
  ::setsid();
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  const sigset_t none{};
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  std::signal(SIGINT, SIG_DFL);  // A script's `&` leaves it ignored.
  ::dup2(output, STDOUT_FILENO);
  ::dup2(output, STDERR_FILENO);
  ::setenv("EVENTLOOP_TRACE", "timeline", 1);
  ::setenv(socket_variable, scratch.path("socket").c_str(), 1);
  const std::string bad_luck = scratch.path("tool/../unlucky/unlucky.so");
  if (std::getenv("UNLUCKY_SEED") != nullptr) put_first_in("LD_PRELOAD", bad_luck);
  put_first_in("LD_PRELOAD", scratch.path("tool/probe.so"));
  put_first_in("ASAN_OPTIONS", "verify_asan_link_order=0");
  ::execvp(argv[0], argv);
  std::perror(argv[0]);
  ::_exit(127);
}

Fd listen_at(const std::string& path) {
  Fd socket = own(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0), "socket");
  const sockaddr_un address = socket_address(path);
  if (::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(socket.get(), SOMAXCONN) != 0) {
    throw errno_error("listen", path);
  }
  return socket;
}

Fd catch_signals() {
  sigset_t set{};
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGPIPE}) ::sigaddset(&set, signal);
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, the kernel throws exit statuses away.
  ::sigprocmask(SIG_BLOCK, &set, nullptr);
  return own(::signalfd(-1, &set, SFD_CLOEXEC), "signalfd");
}

class Recorder {
 public:
  Recording run(char** argv, const std::string& folder) {
    std::filesystem::create_symlink(folder, scratch_.path("tool"));
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);  // A daemon whose parent has gone becomes our child.
    child_ = ::fork();
    if (child_ < 0) throw errno_error("fork");
    if (child_ == 0) become(argv, output_.write_end.get(), scratch_);

    while (!is_over_) {
      std::array<pollfd, 3> waits{{{listener_.get(), POLLIN, 0},
                                   {signals_.get(), POLLIN, 0},
                                   {output_.read_end.get(), POLLIN, 0}}};
      ::poll(waits.data(), waits.size(), -1);
      if (waits[0].revents != 0) take_report();
      take_output(steady_clock::now());
      if (waits[1].revents != 0) take_signal();
    }
    take_output(recording_.end);
    if (watched_ != 0) recording_.source.look_up(addresses_, scratch_);
    return std::move(recording_);
  }

 private:
  void take_report() {
    const Fd probe = own(::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC), "accept");
    Report report{};
    if (::recv(probe.get(), &report, sizeof report, 0) != sizeof report) return;
    if (watched_ != 0 && report.process != watched_) return;

    take_output(report.time);  // The program is waiting for us, so this was printed before.
    if (!has_room() && !report.is_fatal()) return;
    recording_.entries.push_back({report});
    if (report.is_fatal() && !recording_.fatal) recording_.fatal = report;
    addresses_.insert(report.stack.begin(), report.stack.end());
    addresses_.insert(report.landmark);

    if (watched_ == 0) {  // Only the first time: a daemon that restarts says hello again.
      watched_ = report.process;
      recording_.source =
          Source{std::filesystem::read_symlink(join("/proc/", watched_, "/exe")), scratch_};
    }
    std::vector<Address> answer;
    if (report.kind == Report::Kind::Hello) answer = recording_.source.own_functions;
    answer.push_back(0);
    ::send(probe.get(), answer.data(), answer.size() * sizeof(Address), MSG_NOSIGNAL);
  }

  void take_output(TimePoint time) {
    const std::string bytes = eventloop::detail::read_what_is_there(output_.read_end);
    std::cout << bytes << std::flush;

    std::vector<Entry>& entries = recording_.entries;
    for (const char byte : bytes) {
      if (!has_room()) return;
      const bool goes_on = !entries.empty() && entries.back().is_half_a_line();
      if (!goes_on) entries.push_back({{Report::Kind::Output}});
      entries.back().time = time;
      if (byte == '\n' || entries.back().output.size() < max_line) entries.back().output += byte;
    }
  }

  void take_signal() {
    signalfd_siginfo heard{};
    if (::read(signals_.get(), &heard, sizeof heard) != sizeof heard) return;
    if (heard.ssi_signo == SIGCHLD) return reap();
    const int signal = ++interrupts_ > 2 ? SIGKILL : static_cast<int>(heard.ssi_signo);
    recording_.entries.push_back(
        {{.kind = Report::Kind::Interrupt, .time = steady_clock::now()}, "", signal});

    // To its whole group, as a terminal would. A child that is only just starting is still in ours.
    const pid_t program = watched_ != 0 ? watched_ : child_;
    const pid_t group = ::getpgid(program);
    ::kill(group > 1 && group != ::getpgrp() ? -group : program, signal);
  }

  void reap() {
    int status = 0;
    pid_t pid = 0;
    while (!is_over_ && (pid = ::waitpid(-1, &status, WNOHANG)) != 0) {
      if (pid == child_ || pid == watched_) recording_.status = status;
      is_over_ = pid == watched_ || pid < 0;
    }
    recording_.end = steady_clock::now();
  }

  bool has_room() {
    if (!recording_.is_cut && recording_.entries.size() >= max_entries) {
      recording_.is_cut = true;
      // It is not ours to end the program, which may have work to finish.
      std::cerr << "timeline: that is enough to draw. If the program does not end, press Ctrl-C.\n";
    }
    return !recording_.is_cut;
  }

  Scratch scratch_;
  Fd listener_ = listen_at(scratch_.path("socket"));
  Fd signals_ = catch_signals();
  eventloop::Pipe output_ = eventloop::make_pipe();  // With both ends held, poll() never sees one.
  pid_t child_ = 0;
  pid_t watched_ = 0;
  int interrupts_ = 0;
  bool is_over_ = false;
  std::set<Address> addresses_;  // In any report.
  Recording recording_;
};

}  // namespace

Recording record(char** argv, const std::string& folder) { return Recorder{}.run(argv, folder); }

}  // namespace timeline
