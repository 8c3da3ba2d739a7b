#include "eventloop/process/detail/forwarder.hpp"

#include <poll.h>

#include <iostream>

#include "eventloop/support/text.hpp"

namespace eventloop::detail {

using namespace std::chrono_literals;

void append_prefixed(std::string& text, std::string_view name, LineBuffer& lines) {
  const std::string prefix = '[' + std::string{name} + "] ";
  while (const std::optional<std::string_view> line = lines.take()) {
    text += prefix;
    text += *line;
    text += '\n';
  }
}

void Forwarder::open() {
  out_.follow();
  err_.follow();
}

void Forwarder::add(std::string_view name, Stream stream, LineBuffer& lines) {
  std::string text;
  append_prefixed(text, name, lines);
  write(stream, text);
}

void Forwarder::say(std::string_view name, std::string_view text) {
  write(Stream::Err, '[' + std::string{name} + "] " + escaped(text) + '\n');
}

void Forwarder::write(Stream stream, std::string_view lines) {
  if (lines.empty()) return;
  if (empty()) open();
  outlet_for(stream).write(lines);
}

// After 2>&1, or on a terminal, two backlogs would lose their order and cut into each other's
// lines.
Outlet& Forwarder::outlet_for(Stream stream) {
  return stream == Stream::Out || out_.is_same_file(err_) ? out_ : err_;
}

void Forwarder::hold_back(const std::shared_ptr<ProcessEvent>& process, Stream stream) {
  if (outlet_for(stream).unsent() <= limit_) return;
  process->pause_output(stream, true);
  held_back_[stream].insert(process);
}

void Forwarder::flush(TimePoint now) {
  // What the program printed earlier comes first, unless that would mean waiting.
  pollfd writable{STDOUT_FILENO, POLLOUT, 0};
  if (out_.unsent() > 0 && ::poll(&writable, 1, 0) == 1 && writable.revents == POLLOUT) {
    std::cout.flush();
  }
  const bool was_whole = out_.lost() == 0;
  out_.flush(now);
  if (was_whole && out_.lost() > 0 && !out_.is_same_file(err_)) {
    say("supervisor", out_.first_error().what());
  }
  err_.flush(now);

  for (auto& [stream, processes] : held_back_) {
    if (outlet_for(stream).unsent() > limit_ / 2) continue;
    for (const auto& process : std::exchange(processes, {})) process->pause_output(stream, false);
  }
}

TimePoint Forwarder::give_up_if_stalled(TimePoint now, Duration patience) {
  if (now >= after(out_.stalled_since(), patience)) {
    const std::string count = std::to_string(out_.give_up());
    if (!out_.is_same_file(err_)) {
      say("supervisor", "stopped with " + count + " bytes that stdout did not take");
    }
    err_.flush(now);
  }
  if (now >= after(err_.stalled_since(), patience)) err_.give_up();
  return after(std::min(out_.stalled_since(), err_.stalled_since()), patience);
}

void Forwarder::close() noexcept {
  // In a forked child's copy, the lines are the parent's to write.
  if (::getpid() == process_) {
    const auto now = std::chrono::steady_clock::now;
    for (const TimePoint end = now() + 1s; !empty() && now() < end;) {
      flush(now());
      give_up_if_stalled(now(), 1s);
      if (!empty()) ::usleep(200);
    }
    give_up_if_stalled(now(), 0s);
  }
  *this = Forwarder{};
}

Result<void> Forwarder::outcome() const {
  const Outlet& failed = out_.lost() > 0 ? out_ : err_;
  if (failed.lost() == 0) return {};
  const std::string count = std::to_string(out_.lost() + err_.lost());
  return in_context(count + " bytes of the workers' output were lost", failed.first_error());
}

}  // namespace eventloop::detail
