#include "eventloop/coroutines/sender.hpp"

#include <fcntl.h>

#include "eventloop/core/event_loop.hpp"
#include "eventloop/support/text.hpp"
#include "eventloop/system/stdio_buffers.hpp"

namespace eventloop::detail {

using namespace std::chrono_literals;
using Output = ConnectionState::Output;

Next Sender::tick() {
  ConnectionState& connection = *connection_;
  for (TaskEvent* task : connection.writers) task->resume_soon();  // Each checks for itself.
  const Result<void> sent = connection.writer.flush();
  if (!sent) fail(sent.error());
  if (connection.output >= Output::Closing) return sent ? while_closing() : Next::done();
  if (connection.writer.unsent() > 0) return when_there_is_room();

  if (connection.output == Output::Ending) {
    connection.output = Output::Ended;
    if (!connection.writer.end_output()) return Next::done();
  }
  connection.copy.close();
  keep_loop_alive(false);
  return Next::when_woken();
}

Next Sender::when_there_is_room() {
  Fd& copy = connection_->copy;
  if (!copy.is_open()) {
    copy = above_stdio(Fd{::fcntl(number_, F_DUPFD_CLOEXEC, 0), "its other side"});
  }
  return copy.is_open() ? Next::when_writable(copy) : Next::at(loop().now() + 10ms);
}

// Once the Connection has gone, no task is left to set a timeout, and a peer that never reads would
// keep the socket for ever. So then it must take something every 30 s.
Next Sender::while_closing() {
  ConnectionState& connection = *connection_;
  if (connection.error || connection.output == Output::Closed) return Next::done();
  const TimePoint now = loop().now();
  const std::size_t left = Closer::left_to_send(connection.writer);
  const bool has_limit = !connection.has_owner && connection.writer.is_our_own_socket();
  if (has_limit && left < std::exchange(left_to_send_, left)) give_up_at_ = now + 30s;
  Result<Next> next = connection.closer.tick(connection.writer, now);
  if (next && now < give_up_at_) return std::move(next.value()) | Next::at(give_up_at_);
  if (next) next = std::system_error(ETIMEDOUT, std::generic_category(), "close");
  fail(next.error());
  return Next::done();
}

void Sender::fail(const std::system_error& error) {
  ConnectionState& connection = *connection_;
  const std::size_t lost = connection.closer.unconfirmed(connection.writer);
  if (connection.writer.discard() > 0) Closer::reset_at_close(connection.writer);
  // Once the task has left, it is news only if bytes were lost and the task had not seen the end.
  const bool is_news = lost > 0 && connection.last != ConnectionState::Last::EndOfInput;
  if (!connection.has_owner && !is_news) return;
  if (connection.error) return;
  connection.error = in_context(std::to_string(lost) + " bytes were not sent", error);
}

bool Sender::cut_off() {
  ConnectionState& connection = *connection_;
  wake();
  if (const Result<void> sent = connection.writer.flush(); !sent) fail(sent.error());
  const std::size_t lost = Closer::left_to_send(connection.writer);
  if (lost == 0 && connection.output < Output::Closing) {
    keep_loop_alive(false);  // It stays open, for its task may have last words.
    return false;
  }
  if (connection.writer.discard() > 0 || connection.output < Output::Closing) {
    Closer::reset_at_close(connection.writer);
  }
  if (lost > 0 && !connection.error) {
    connection.error =
        cut_off_error(describe() + ", with " + std::to_string(lost) + " bytes not sent");
  }
  connection.output = Output::Closed;
  return lost > 0;
}

// ---- The rest of an event's life.

void Sender::wake_for(const std::shared_ptr<ConnectionState>& connection) {
  if (connection->sender == nullptr) connection->sender = add<Sender>(connection).get();
  connection->sender->keep_loop_alive(true);
  connection->sender->wake();
}

void Sender::begin_to_close(const std::shared_ptr<ConnectionState>& connection) {
  if (connection->output == Output::Closed) return;
  connection->output = Output::Closing;
  if (connection->reader != nullptr) {
    connection->reader->resume_soon();  // It must let go of the Fd.
  }
  wake_for(connection);
}

Sender::Sender(std::shared_ptr<ConnectionState> connection)
    : connection_(std::move(connection)), number_(connection_->writer.fd().get()) {}

Next Sender::start() {
  connection_->closer.note_activity(loop().now());
  return Next::when_woken();
}

// An error that no task will hear is thrown from run(), unless that would end a server ...
void Sender::trigger() {
  if (has_unheard_error() && !connection_->serves_a_client) connection_->throw_any_error();
}

bool Sender::has_unheard_error() const {
  return connection_->error && !connection_->error_was_seen && connection_->writers.empty();
}

// ... and failing that, it goes to stderr.
void Sender::cleanup() noexcept {
  if (has_unheard_error()) report_connection_error(connection_->error->what());
  connection_->sender = nullptr;
  connection_->close_now();
  connection_ = nullptr;
}

// ---- Shared with the tasks.

void ConnectionState::throw_any_error() {
  if (!error) return;
  error_was_seen = true;
  throw std::system_error(*error);
}

void ConnectionState::close_now() {
  output = Output::Closed;
  if (writer.discard() > 0) Closer::reset_at_close(writer);
  writer.fd().close();
  copy.close();
  if (sender != nullptr) sender->cancel();
  if (reader != nullptr) reader->resume_soon();
  for (TaskEvent* task : writers) task->resume_soon();
}

bool ConnectionState::is_idle() const {
  return reader != nullptr && reader->works_alone() && input.empty() && !is_in_mid_message;
}

void report_connection_error(const std::string& what) {
  print_error_if_there_is_room("eventloop: a connection has failed: " + escaped(what));
}

}  // namespace eventloop::detail
