#include "recorder.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <iostream>

#include "eventloop/core/fd.hpp"

namespace timeline {
namespace {

using eventloop::Fd;
using eventloop::detail::errno_error;
using eventloop::detail::own;
using std::chrono::steady_clock;

constexpr std::size_t max_entries = 4000;  // Enough for the steps that are drawn.
constexpr std::size_t max_line = 4096;

// Our value for a variable that holds a list, with what it holds already.
std::string before_inherited(const char* variable, const std::string& value) {
  const char* const inherited = std::getenv(variable);
  return inherited == nullptr ? value : value + ':' + inherited;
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
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    ::sigaddset(&signals, signal);
  }
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, the kernel throws exit statuses away.
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  return own(::signalfd(-1, &signals, SFD_CLOEXEC), "signalfd");
}

class Recorder {
 public:
  Recorder(const std::vector<std::string>& argv, const std::string& probe);
  Recording run();

 private:
  void take_report();
  std::vector<Address> answer_to(const Report& report);
  void take_output(TimePoint time);
  void take_signal();
  void reap();
  bool has_room();

  Scratch scratch_;
  Fd listener_ = listen_at(scratch_.path("socket"));
  Fd signals_ = catch_signals();
  Fd output_;
  Fd output_write_end_;  // While we hold it, poll() cannot keep reporting the end of the pipe.
  pid_t child_ = 0;
  pid_t watched_ = 0;
  int interrupts_ = 0;
  bool is_over_ = false;
  Recording recording_;
};

Recorder::Recorder(const std::vector<std::string>& argv, const std::string& probe) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw errno_error("pipe");
  output_ = Fd{ends[0]};
  output_write_end_ = Fd{ends[1]};
  std::filesystem::create_symlink(std::filesystem::canonical(probe), scratch_.path("probe.so"));
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);  // A daemon whose parent has gone becomes our child.
  child_ = start(
      {.argv = argv,
       .env = {{"EVENTLOOP_TRACE", "timeline"},
               {socket_variable, scratch_.path("socket")},
               {"LD_PRELOAD", before_inherited("LD_PRELOAD", scratch_.path("probe.so"))},
               {"ASAN_OPTIONS", before_inherited("ASAN_OPTIONS", "verify_asan_link_order=0")}},
       .out = output_write_end_.get()});
}

Recording Recorder::run() {
  while (!is_over_) {
    std::array<pollfd, 3> waits{
        {{listener_.get(), POLLIN, 0}, {signals_.get(), POLLIN, 0}, {output_.get(), POLLIN, 0}}};
    ::poll(waits.data(), waits.size(), -1);
    if (waits[0].revents != 0) take_report();
    take_output(steady_clock::now());
    if (waits[1].revents != 0) take_signal();
  }
  take_output(recording_.end);

  std::set<Address> addresses;
  for (const auto& entry : recording_.entries) {
    const Report* const report = std::get_if<Report>(&entry);
    if (report != nullptr) addresses.insert(report->stack.begin(), report->stack.end());
  }
  if (watched_ != 0) recording_.source.look_up(addresses, scratch_);
  return std::move(recording_);
}

void Recorder::take_report() {
  const Fd probe = own(::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC), "accept");
  Report report{};
  if (::recv(probe.get(), &report, sizeof report, 0) != sizeof report) return;
  if (watched_ != 0 && report.process != watched_) return;

  take_output(report.time);  // The program is waiting for us, so this was printed before.
  if (!has_room() && !report.is_fatal()) return;
  recording_.entries.emplace_back(report);
  const std::vector<Address> answer = answer_to(report);
  ::send(probe.get(), answer.data(), answer.size() * sizeof(Address), MSG_NOSIGNAL);
}

std::vector<Address> Recorder::answer_to(const Report& report) {
  if (report.kind != Report::Kind::Hello) return {0};
  if (watched_ == 0) {  // A daemon that restarts says hello again.
    watched_ = report.process;
    const std::string link = "/proc/" + std::to_string(watched_) + "/exe";
    recording_.source = Source{std::filesystem::read_symlink(link), scratch_};
  }
  std::vector<Address> answer = recording_.source.own_functions();
  answer.push_back(0);
  return answer;
}

void Recorder::take_output(TimePoint time) {
  int size = 0;
  ::ioctl(output_.get(), FIONREAD, &size);
  std::string bytes(static_cast<std::size_t>(size), '\0');
  if (size == 0 || ::read(output_.get(), bytes.data(), bytes.size()) != size) return;
  std::cout << bytes << std::flush;

  auto& entries = recording_.entries;
  for (const char byte : bytes) {
    if (!has_room()) return;
    Output* line = entries.empty() ? nullptr : std::get_if<Output>(&entries.back());
    if (line == nullptr || line->is_whole) line = &std::get<Output>(entries.emplace_back(Output{}));
    line->time = time;
    line->is_whole = byte == '\n';
    if (!line->is_whole && line->text.size() < max_line) line->text += byte;
  }
}

void Recorder::take_signal() {
  signalfd_siginfo heard{};
  if (::read(signals_.get(), &heard, sizeof heard) != sizeof heard) return;
  int signal = static_cast<int>(heard.ssi_signo);
  if (signal == SIGCHLD) return reap();
  if (++interrupts_ > 2) signal = SIGKILL;
  recording_.entries.emplace_back(Interrupt{steady_clock::now(), signal});

  // To its whole group, as a terminal would. A child that is only just starting is still in ours.
  const pid_t program = watched_ != 0 ? watched_ : child_;
  const pid_t group = ::getpgid(program);
  ::kill(group > 1 && group != ::getpgrp() ? -group : program, signal);
}

void Recorder::reap() {
  int status = 0;
  pid_t pid = 0;
  while (!is_over_ && (pid = ::waitpid(-1, &status, WNOHANG)) != 0) {
    if (pid == child_ || pid == watched_) recording_.status = status;
    is_over_ = pid == watched_ || pid < 0;
  }
  recording_.end = steady_clock::now();
}

bool Recorder::has_room() {
  if (!recording_.is_cut && recording_.entries.size() >= max_entries) {
    recording_.is_cut = true;
    // It is not ours to end the program, which may have work to finish.
    std::cerr << "timeline: that is enough to draw. If the program does not end, press Ctrl-C.\n";
  }
  return !recording_.is_cut;
}

}  // namespace

Recording record(const std::vector<std::string>& argv, const std::string& probe) {
  return Recorder{argv, probe}.run();
}

}  // namespace timeline
