#include "eventloop/coroutines/connection.hpp"

#include "eventloop/core/event_loop.hpp"
#include "eventloop/coroutines/sender.hpp"

namespace eventloop {
namespace {

using detail::Sender;
using State = std::shared_ptr<detail::ConnectionState>;
using Last = detail::ConnectionState::Last;
using Output = detail::ConnectionState::Output;

// Lists the running task as waiting, for as long as this local of its coroutine exists.
class Waiting {
 public:
  explicit Waiting(std::vector<TaskEvent*>& list) : list_(list) { list_.push_back(task_); }
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting() { std::erase(list_, task_); }

 private:
  std::vector<TaskEvent*>& list_;
  TaskEvent* task_ = &TaskEvent::current();
};

// ---- Reading. Bytes leave the buffer only in a co_return, so a cancelled read takes none.

// The right to read, which one task has at a time.
class Reader {
 public:
  explicit Reader(const State& state) : state_(*state) {
    if (state_.reader != nullptr) detail::connection_has_two_readers();
    state_.reader = &TaskEvent::current();
    state_.is_in_mid_message = false;
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() { state_.reader = nullptr; }

  // Waiting first costs no more than a read that finds nothing, and gives other clients their turn.
  Next when_readable() {
    state_.input.trim();
    return state_.output >= Output::Closing ? Next::again()
                                            : Next::when_readable(state_.writer.fd());
  }

  void read_chunk() {
    if (state_.output >= Output::Closing) {
      state_.throw_any_error();
      throw std::system_error(EBADF, std::generic_category(), "read a Connection after close()");
    }
    const Result<detail::Chunk> chunk = state_.writer.read_chunk();
    if (!chunk && !state_.error) state_.error = chunk.error();
    // After a write has met a reset, it only looks like the end.
    if (!chunk || chunk.value().at_end) state_.throw_any_error();
    state_.closer.note_input(chunk.value(), EventLoop::current().now());
    if (chunk.value().size > 0) {
      state_.last = Last::Read;
      state_.first_request_by = detail::long_ago;
    } else if (chunk.value().at_end && detail::Closer::left_to_send(state_.writer) == 0) {
      state_.last = Last::EndOfInput;
    }
    state_.input.append(chunk.value().bytes());
    state_.input_has_ended = chunk.value().at_end;
  }

 private:
  detail::ConnectionState& state_;
};

std::system_error ended_early(const std::string& where) {
  return {std::make_error_code(std::errc::connection_aborted), "the input ended " + where};
}

Task<std::optional<std::string>> read_line(State state, std::size_t limit) {
  Reader reader{state};
  while (true) {
    const std::optional<std::string_view> line = state->input.take_line();
    // Half a line may end in the CR of a CRLF, which does not count.
    const bool is_too_long = line ? line->size() > limit : state->input.size() > limit + 1;
    if (is_too_long) throw detail::too_long_a_line("connection: a line", limit);
    if (line) co_return std::optional<std::string>{*line};
    if (state->input_has_ended) break;
    co_await reader.when_readable();
    reader.read_chunk();
  }
  // A file may lack its last newline. But half a request must not pass for a whole one.
  if (state->writer.is_socket() && !state->input.empty()) throw ended_early("in mid-line");
  co_return std::optional<std::string>{state->input.take_last_line()};
}

// Memory is taken as the bytes arrive, and not on the word of whoever gave the size.
Task<std::string> read_exactly(State state, std::size_t size) {
  if (size > detail::max_collected) {
    throw detail::too_much_to_collect("read " + std::to_string(size) + " bytes", "use read_some()");
  }
  Reader reader{state};
  state->is_in_mid_message = true;
  while (state->input.size() < size) {
    if (state->input_has_ended) {
      throw ended_early("after " + std::to_string(state->input.size()) + " of " +
                        std::to_string(size) + " bytes");
    }
    co_await reader.when_readable();
    reader.read_chunk();
  }
  co_return std::string{state->input.take(size)};
}

Task<std::string> read_some(State state) {
  Reader reader{state};
  state->is_in_mid_message = state->last == Last::Read;
  while (state->input.empty() && !state->input_has_ended) {
    co_await reader.when_readable();
    reader.read_chunk();
  }
  co_return state->input.take_all();
}

Task<bool> has_more(State state) {
  const EventLoop& loop = EventLoop::current();
  Reader reader{state};
  while (state->input.empty() && !state->input_has_ended) {
    const TimePoint give_up_at = loop.is_winding_down() ? state->first_request_by : detail::never;
    const bool is_last_look = give_up_at != detail::never && loop.now() >= give_up_at;
    if (!is_last_look) {
      TaskEvent::current().resume_at_wind_down();
      co_await (reader.when_readable() | Next::at(give_up_at));
    }
    reader.read_chunk();
    if (is_last_look) break;
  }
  co_return !state->input.empty();
}

// ---- Writing. The Sender does the work.

constexpr std::size_t too_much = std::size_t{256} << 10U;

void queue(const State& state, std::string bytes) {
  state->writer.has_room_for(bytes.size()).value();
  // A large write gains nothing by waiting for others. If it fails, the Sender will meet that too.
  const bool goes_at_once = bytes.size() >= detail::max_chunk / 4 && state->writer.unsent() == 0;
  state->writer.adopt(std::move(bytes));
  if (goes_at_once) static_cast<void>(state->writer.flush());
  state->last = Last::Write;
  Sender::wake_for(state);
}

Task<> write(State state, std::string bytes) {
  state->throw_any_error();
  if (state->output != Output::Open) {
    throw std::logic_error("this Connection's output is closed: write before close()");
  }
  queue(state, std::move(bytes));
  while (state->writer.unsent() > too_much) {
    const Waiting waiting{state->writers};
    co_await Next::when_woken();
  }
  state->throw_any_error();
}

Task<> close_output(State state) {
  if (state->output == Output::Open) state->output = Output::Ending;
  if (state->output == Output::Ending) Sender::wake_for(state);
  const Waiting waiting{state->writers};
  while (state->output == Output::Ending) {
    co_await Next::when_woken();
  }
  state->throw_any_error();
}

Task<> close(State state) {
  Sender::begin_to_close(state);
  const Waiting waiting{state->writers};
  while (state->output != Output::Closed) {
    co_await Next::when_woken();
  }
  state->throw_any_error();
}

}  // namespace

// ---- A Task starts later than it is made, and we may have been moved by then. So the coroutines
// above are given the state, and not `this`.

Connection::Connection(Fd fd) {
  if (!fd.is_open()) throw std::invalid_argument("a Connection needs an open Fd");
  if (fd.name() == nullptr) fd.set_name("its other side");
  state_ = std::make_shared<detail::ConnectionState>(std::move(fd));
}

Connection& Connection::operator=(Connection other) noexcept {
  state_.swap(other.state_);  // The old one goes with `other`.
  return *this;
}

Connection::~Connection() {
  if (!state_) return;
  state_->has_owner = false;
  const bool sends_the_rest = state_->sender != nullptr && !detail::Frame::is_cancelling();
  sends_the_rest ? Sender::begin_to_close(state_) : state_->close_now();
}

State Connection::state() const {
  if (!state_) throw std::logic_error("this Connection has been moved from: use the new one");
  return state_;
}

Task<std::optional<std::string>> Connection::read_line(std::size_t limit) {
  return eventloop::read_line(state(), std::min(limit, detail::max_line));
}
Task<std::string> Connection::read_some() { return eventloop::read_some(state()); }
Task<bool> Connection::has_more() { return eventloop::has_more(state()); }
Task<> Connection::write(std::string bytes) { return eventloop::write(state(), std::move(bytes)); }
Task<> Connection::close_output() { return eventloop::close_output(state()); }
Task<> Connection::close() { return eventloop::close(state()); }

Task<std::string> Connection::read_exactly(std::size_t size) {
  return eventloop::read_exactly(state(), size);
}

bool Connection::try_write(std::string_view bytes) {
  const State open = state();
  if (open->error || open->output != Output::Open || open->writer.unsent() > too_much) return false;
  queue(open, std::string{bytes});
  return true;
}

void Connection::abort() {
  detail::Closer::reset_at_close(state()->writer);
  if (!state_->error) state_->error.emplace(ECONNABORTED, std::generic_category(), "after abort()");
  state_->error_was_seen = true;
  state_->close_now();
}

}  // namespace eventloop
