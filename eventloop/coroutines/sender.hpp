// The Event that sends what is written to a Connection, and closes it. A task cannot do that
// itself: it may be waiting for something else when there is room, or may have returned.
//
//   connection->writer.write(bytes);
//   Sender::wake_for(connection);  // In the next pass it sends, and resumes those that wait for
//   it.
#pragma once

#include <vector>

#include "eventloop/coroutines/task_event.hpp"
#include "eventloop/support/input_buffer.hpp"
#include "eventloop/system/closer.hpp"

namespace eventloop::detail {

struct ConnectionState {
  //          close_output()          all is sent          close()           the peer has it all
  //   Open  --------------->  Ending ----------->  Ended  ------->  Closing ------------------>
  //   Closed
  enum class Output { Open, Ending, Ended, Closing, Closed };

  explicit ConnectionState(Fd fd) : writer(std::move(fd), "connection") {}
  void throw_any_error();
  void close_now();
  bool is_idle() const;  // Between requests: all that its task does is to wait for the next.

  Writer writer;  // It holds the Fd.
  Fd copy;  // A dup() for the Sender to wait on, since a task may be waiting to read the real one.
  Closer closer;
  InputBuffer input;
  Output output = Output::Open;
  bool input_has_ended = false;
  bool has_owner = true;  // The Connection is still there.

  std::optional<std::system_error> error;  // The first.
  bool error_was_seen = false;             // By a task.
  bool serves_a_client = TaskEvent::is_serving_a_client();

  // For judging an end: is the peer between requests, and has it had all that it waited for?
  enum class Last { Nothing, Read, Write, EndOfInput };
  Last last = Last::Nothing;
  bool is_in_mid_message = false;
  TimePoint first_request_by = long_ago;  // Until then, a new client is not taken to be idle.

  Event* sender = nullptr;
  TaskEvent* reader = nullptr;      // Which is waiting for input ...
  std::vector<TaskEvent*> writers;  // ... and which for the Sender.
};

class Sender : public Event {
 public:
  static void wake_for(const std::shared_ptr<ConnectionState>& connection);
  static void begin_to_close(const std::shared_ptr<ConnectionState>& connection);

  explicit Sender(std::shared_ptr<ConnectionState> connection);
  std::string describe() const override { return "send on fd " + std::to_string(number_); }

 private:
  Next start() override;
  Next tick() override;
  void trigger() override;
  void cleanup() noexcept override;
  void wind_down() override {}  // It goes on as usual.
  bool cut_off() override;

  Next when_there_is_room();
  Next while_closing();
  bool has_unheard_error() const;
  void fail(const std::system_error& error);

  std::shared_ptr<ConnectionState> connection_;
  int number_;
  std::size_t left_to_send_ = SIZE_MAX;  // At the last tick while closing.
  TimePoint give_up_at_ = never;
};

// Says on stderr what has ended one connection.
void report_connection_error(const std::string& what);

}  // namespace eventloop::detail
