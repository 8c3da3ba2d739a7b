#include "eventloop/beanstalk/connection.hpp"

#include "eventloop/support/text.hpp"
#include "eventloop/system/chunk.hpp"

namespace eventloop::beanstalk {

Connection::Connection(Fd socket, Duration reply_timeout)
    : socket_(std::move(socket), "commands"), reply_timeout_(reply_timeout) {}

// More than a socket can hold would only be a second copy of the backlog.
bool Connection::takes_more() const {
  constexpr std::size_t enough = std::size_t{1} << 20U;
  return socket_.unsent() < enough &&
         (is_idle() || in_flight_.back().follow_up == Request::NoFollowUp);
}

void Connection::send(Request request) {
  socket_.adopt(std::move(request.command.bytes));
  in_flight_.push_back(std::move(request));
}

// Silence counts from here and not from the last read: the time in between was ours.
void Connection::write(TimePoint now) {
  if (!silent_since_ && !is_idle()) silent_since_ = now;
  const std::size_t unsent_before = socket_.unsent();
  // A broken connection is left for read() to report, after the replies that did arrive. Nothing
  // may follow the gap: the server would take it for the rest of a body.
  if (!socket_.flush()) {
    socket_.discard();
    socket_.send_fin();
  }
  // Room in a socket that was full shows that the server is at work on a large body.
  if (is_full_ && socket_.unsent() < unsent_before) silent_since_ = now;
  is_full_ = socket_.unsent() > 0;
}

void Connection::read(TimePoint now) {
  if (now < gather_until_) return;
  const auto chunk = detail::read_chunk(socket_.fd(), detail::Reading::Socket, "replies");
  if (!chunk) throw std::system_error(Error::ConnectionLost, chunk.error().what());
  if (chunk.value().at_end) throw std::system_error(Error::ConnectionLost, "closed");
  const std::string_view bytes = chunk.value().bytes();
  if (!bytes.empty()) {
    input_.append(bytes);
    handle_replies();
    silent_since_.reset();
    // The server sends each small reply by itself, and waking us for every one halves its speed. So
    // while many are still to come, they are left to gather for a moment.
    if (bytes.size() < 4096 && in_flight_.size() >= 64) {
      gather_until_ = now + std::chrono::microseconds{200};
    }
  } else if (now >= deadline()) {
    write(now);  // The server may be waiting for us, if our loop was held up in mid-body.
    if (now < deadline()) return;
    throw std::system_error(Error::TimedOut, "silent for " + detail::to_text(reply_timeout_));
  }
}

void Connection::handle_replies() {
  std::string_view rest = input_.bytes();
  while (std::optional<wire::Reply> reply = wire::take_reply(rest)) {
    if (is_idle()) throw std::system_error(Error::BadReply, "got a reply that nobody asked for");
    // It stays in flight until it has been handled, so that fail() answers it if this throws.
    Request& request = in_flight_.front();
    request.on_reply(wire::interpret(*request.command.verb, std::move(*reply)));
    in_flight_.pop_front();
    has_answered_ = true;
  }
  input_.take(input_.size() - rest.size());
}

// Reading goes on while we write: a server that cannot send its replies stops taking our commands.
Next Connection::waits(TimePoint now) {
  if (now < gather_until_) return Next::at(gather_until_) | socket_.when_writable();
  return Next::when_readable(socket_.fd()) | Next::at(deadline()) | socket_.when_writable();
}

TimePoint Connection::deadline() const {
  if (is_idle() || !silent_since_) return detail::never;
  return detail::after(*silent_since_ + in_flight_.front().server_waits, reply_timeout_);
}

void Connection::fail(const std::system_error& error) {
  for (const Request& request : std::exchange(in_flight_, {})) request.on_reply(error);
}

}  // namespace eventloop::beanstalk
