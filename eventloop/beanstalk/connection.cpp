#include "eventloop/beanstalk/connection.hpp"

#include <sys/socket.h>

#include <array>

#include "eventloop/support/callback.hpp"
#include "eventloop/support/errors.hpp"
#include "eventloop/support/text.hpp"

namespace eventloop::beanstalk {

Connection::Connection(Fd socket, Duration reply_timeout)
    : socket_(std::move(socket)), reply_timeout_(reply_timeout) {}

// More than a socket can hold would only be a second copy of the backlog.
bool Connection::takes_more() const {
  constexpr std::size_t enough = std::size_t{1} << 20U;
  return output_.size() < enough && (is_idle() || in_flight_.back().sequel == Request::NoSequel);
}

void Connection::send(Request request) {
  output_.append(request.command.bytes);
  detail::release(request.command.bytes);
  in_flight_.push_back(std::move(request));
}

// Silence counts from here and not from the last read: the time in between was ours.
void Connection::write(TimePoint now) {
  if (!silent_since_ && !is_idle()) silent_since_ = now;
  if (output_.empty()) return;
  const ssize_t count = ::send(socket_.get(), output_.bytes().data(), output_.size(), MSG_NOSIGNAL);
  if (count > 0) output_.take(static_cast<std::size_t>(count));
  // A broken connection is left for read() to report, after the replies that did arrive.
  if (count < 0 && errno != EAGAIN && errno != EINTR) output_ = {};
  // Room in a socket that was full shows that the server is at work on a large body.
  if (is_full_ && count > 0) silent_since_ = now;
  is_full_ = !output_.empty();
}

void Connection::read(TimePoint now) {
  if (now < gather_until_) return;
  std::array<char, detail::max_piece> buffer;
  const ssize_t count = ::recv(socket_.get(), buffer.data(), buffer.size(), 0);
  if (count > 0) {
    input_.append({buffer.data(), static_cast<std::size_t>(count)});
    handle_replies();
    silent_since_.reset();
    // The server sends each small reply by itself, and waking us for every one takes a quarter of
    // its time. So while many are still to come, they are left to gather for a moment.
    if (count < 4096 && in_flight_.size() >= 64) {
      gather_until_ = now + std::chrono::microseconds{200};
    }
  } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
    throw std::system_error(Error::ConnectionLost,
                            count == 0 ? "closed" : detail::errno_error("recv").what());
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
  }
  input_.take(input_.size() - rest.size());
}

// Reading goes on while we write: a server that cannot send its replies stops taking our commands.
Next Connection::waits(TimePoint now) {
  Next next = now < gather_until_ ? Next::at(gather_until_)
                                  : Next::when_readable(socket_) | Next::at(deadline());
  if (!output_.empty()) next |= Next::when_writable(socket_);
  return next;
}

TimePoint Connection::deadline() const {
  if (is_idle() || !silent_since_) return detail::never;
  return detail::after(*silent_since_ + in_flight_.front().server_waits, reply_timeout_);
}

void Connection::fail(const std::system_error& error) {
  for (const Request& request : std::exchange(in_flight_, {})) request.on_reply(error);
}

}  // namespace eventloop::beanstalk
