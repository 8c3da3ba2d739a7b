// One open socket to a server. The server answers in order, so any number of commands may be under
// way at once ("pipelining"), and a queue is all that it takes to match replies to them.
//
//   connection.send({wire::command(wire::stats), [](Result<wire::Reply> reply) { ... }});
//   connection.write(now);
//   connection.read(now);  // Calls the handlers. Throws when the connection is of no more use.
//   return connection.waits(now);
#pragma once

#include <deque>

#include "eventloop/beanstalk/wire.hpp"
#include "eventloop/support/input_buffer.hpp"
#include "eventloop/system/writer.hpp"

namespace eventloop::beanstalk {

struct Request {
  // A follow-up is a further request that on_reply may send. No later request may overtake it.
  enum FollowUp { NoFollowUp, HasFollowUp };

  wire::Command command;
  Callback<wire::Reply> on_reply;  // Called exactly once. It runs no user code.
  FollowUp follow_up = NoFollowUp;
  Duration server_waits{};     // How long the server may rightly take.
  std::optional<JobId> job{};  // The client refuses the request if this id has gone stale.
};

class Connection {
 public:
  Connection(Fd socket, Duration reply_timeout);

  void send(Request request);  // Only gathers it for write().
  void write(TimePoint now);
  void read(TimePoint now);
  Next waits(TimePoint now);

  bool is_idle() const { return in_flight_.empty(); }
  bool has_answered() const { return has_answered_; }
  bool takes_more() const;

  // Answers every request in flight with this error.
  void fail(const std::system_error& error);

 private:
  void handle_replies();
  TimePoint deadline() const;

  detail::Writer socket_;
  Duration reply_timeout_;
  std::deque<Request> in_flight_;
  bool is_full_ = false;  // The socket did not take all of the last write.
  detail::InputBuffer input_;
  bool has_answered_ = false;
  TimePoint gather_until_;
  std::optional<TimePoint> silent_since_;  // While a reply is owed.
};

}  // namespace eventloop::beanstalk
