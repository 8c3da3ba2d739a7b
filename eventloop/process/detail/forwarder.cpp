#include "eventloop/process/detail/forwarder.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <climits>
#include <iostream>

namespace eventloop::detail {

using namespace std::chrono_literals;

void append_prefixed(std::string& text, std::string_view name, std::string_view line) {
  text += '[';
  text += name;
  text += "] ";
  text += line;
  text += '\n';
}

Forwarder::Forwarder() : process_(::getpid()) {}

// A write of up to PIPE_BUF bytes is never mixed with another process's, so chunks end at lines.
void Forwarder::add(Stream stream, std::string_view name, std::string_view line) {
  const int destination = stream == Stream::Out ? STDOUT_FILENO : STDERR_FILENO;
  const std::size_t size = name.size() + line.size() + std::string_view{"[] \n"}.size();
  const bool fits = !empty() && chunks_.back().destination == destination &&
                    chunks_.back().lines.size() + size <= PIPE_BUF;
  if (!fits) chunks_.push_back({destination, {}});
  append_prefixed(chunks_.back().lines, name, line);
  backlog_ += size;
}

Next Forwarder::write_what_fits(TimePoint now) {
  blocked_on_.close();
  if (empty()) return Next::when_woken();
  const NoSigpipe guard;
  std::cout.flush();  // What the program printed earlier comes first.
  while (write_a_piece(0)) {
    if (empty()) return Next::when_woken();
  }
  blocked_on_ = Fd{::fcntl(chunks_.front().destination, F_DUPFD_CLOEXEC, 3)};
  return blocked_on_.is_open() ? Next::when_writable(blocked_on_) : Next::at(now + 10ms);
}

// This one waits, so that a slow reader loses nothing. But one that has stalled must not make the
// program impossible to stop.
void Forwarder::write_the_rest() noexcept {
  if (::getpid() != process_) return;  // A forked child's copy: the parent writes these lines.
  const NoSigpipe guard;
  const Clock clock{Time::Real};
  for (TimePoint last_taken = clock.now(); !empty();) {
    if (!write_a_piece(100)) {
      if (clock.now() < last_taken + 1s) continue;
      give_up_on(chunks_.front().destination);
    }
    last_taken = clock.now();
  }
  blocked_on_.close();
}

void Forwarder::give_up_on(int destination) {
  const std::size_t before = backlog_ - std::exchange(written_, 0);
  std::erase_if(chunks_, [&](const Chunk& chunk) { return chunk.destination == destination; });
  backlog_ = 0;
  for (const Chunk& chunk : chunks_) backlog_ += chunk.lines.size();
  if (destination == STDERR_FILENO) return;
  const std::string dropped = std::to_string(before - backlog_);
  add(Stream::Err, "supervisor", "stopped with " + dropped + " bytes that stdout did not take");
}

// O_NONBLOCK is not ours to set on an inherited stream. But a pipe that poll() calls writable has
// room for PIPE_BUF bytes. False when there was no room.
bool Forwarder::write_a_piece(int poll_timeout) {
  const Chunk& chunk = chunks_.front();
  pollfd writable{chunk.destination, POLLOUT, 0};
  if (::poll(&writable, 1, poll_timeout) <= 0) return false;
  const std::string_view piece = std::string_view{chunk.lines}.substr(written_, PIPE_BUF);
  const ssize_t count = ::write(chunk.destination, piece.data(), piece.size());
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return false;
  written_ += count < 0 ? piece.size() : static_cast<std::size_t>(count);
  if (written_ < chunk.lines.size()) return true;
  backlog_ -= std::exchange(written_, 0);
  chunks_.pop_front();
  return true;
}

}  // namespace eventloop::detail
