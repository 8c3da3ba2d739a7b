#include "eventloop/process/forwarder.hpp"

#include <poll.h>

#include <iostream>

#include "eventloop/support/text.hpp"

namespace eventloop::detail {

using namespace std::chrono_literals;

void Forwarder::open(LineCallback on_line) {
  on_line_ = std::move(on_line);
  out_.follow();
  err_.follow();
}

void Forwarder::begin_run(const std::string& name, const std::shared_ptr<ProcessEvent>& process) {
  process->on_bytes([this, name, process](Stream stream, std::string_view bytes) {
    hear(name, stream, bytes);
    if (outlet_for(stream).unsent() <= limit_) return;
    process->pause_output(stream, true);
    paused_[stream].insert(process);
  });
}

void Forwarder::end_run(const std::string& name) {
  for (const Stream stream : {Stream::Out, Stream::Err}) {
    const auto lines = unfinished_.find({name, stream});
    if (lines == unfinished_.end()) continue;
    if (!lines->second.buffer.empty()) hear(name, stream, "\n");
    unfinished_.erase(lines);
  }
  flush();
}

void Forwarder::hear(const std::string& name, Stream stream, std::string_view bytes) try {
  WorkerLines& lines = unfinished_[{name, stream}];
  lines.append(bytes);
  if (on_line_) {
    while (const std::optional<std::string_view> line = lines.buffer.take_line_or_part()) {
      if (supervisor_.active()) on_line_(name, stream, *line);
    }
    return;
  }
  std::string text;
  append_prefixed(text, name, lines.buffer);
  write(stream, text);
} catch (...) {
  supervisor_.cancel();  // The callback is the supervisor's, though it runs in a child's turn.
  throw;
}

void Forwarder::say(std::string_view name, std::string_view text) {
  write(Stream::Err, '[' + std::string{name} + "] " + escaped(text) + '\n');
  flush();
}

void Forwarder::write(Stream stream, std::string_view lines) {
  if (lines.empty()) return;
  if (empty()) {
    out_.follow();
    err_.follow();
  }
  outlet_for(stream).write(lines);
  supervisor_.wake();
}

// After 2>&1, or on a terminal, two backlogs would lose their order and cut into each other's
// lines.
Outlet& Forwarder::outlet_for(Stream stream) {
  return stream == Stream::Out || out_.is_same_file(err_) ? out_ : err_;
}

void Forwarder::flush() {
  if (empty()) return;
  // What the program printed earlier comes first, unless that would mean waiting.
  pollfd writable{STDOUT_FILENO, POLLOUT, 0};
  if (out_.unsent() > 0 && ::poll(&writable, 1, 0) == 1 && writable.revents == POLLOUT) {
    std::cout.flush();
  }
  const bool was_whole = out_.lost() == 0;
  out_.flush();
  if (was_whole && out_.lost() > 0 && !out_.is_same_file(err_)) {
    say("supervisor", out_.first_error().what());
  }
  err_.flush();

  for (auto& [stream, processes] : paused_) {
    if (outlet_for(stream).unsent() > limit_ / 2) continue;
    for (const auto& process : std::exchange(processes, {})) process->pause_output(stream, false);
  }
}

// ---- Ending.

void Forwarder::end_by(TimePoint time) {
  next_look_ = std::min(next_look_, time);
  limit_ = far_behind;  // Or a paused worker could not say its last words, and end.
}

Next Forwarder::finish(TimePoint now) {
  if (now >= next_look_ || unsent_at_last_look_ == 0) {
    if (unsent() >= unsent_at_last_look_) give_up();
    unsent_at_last_look_ = unsent();
    next_look_ = now + 1s;
  }
  return empty() ? Next::done() : when_writable() | Next::at(next_look_);
}

void Forwarder::give_up() {
  const std::size_t count = out_.give_up();
  if (count > 0 && !out_.is_same_file(err_)) {
    say("supervisor", "stopped with " + std::to_string(count) + " bytes that stdout did not take");
  }
  err_.give_up();
}

void Forwarder::close() noexcept {
  if (::getpid() == process_) {  // In a forked child's copy, the lines are the parent's to write.
    while (!unfinished_.empty()) end_run(std::string{unfinished_.begin()->first.first});
    const TimePoint end = std::chrono::steady_clock::now() + 1s;
    for (flush(); !empty() && std::chrono::steady_clock::now() < end; flush()) ::usleep(200);
    give_up();
  }
  out_.close();
  err_.close();
  paused_.clear();
  on_line_ = nullptr;
}

std::optional<std::system_error> Forwarder::loss() const {
  const Outlet& failed = out_.lost() > 0 ? out_ : err_;
  if (failed.lost() == 0) return std::nullopt;
  const std::string count = std::to_string(out_.lost() + err_.lost());
  return in_context(count + " bytes of the workers' output were lost", failed.first_error());
}

}  // namespace eventloop::detail
