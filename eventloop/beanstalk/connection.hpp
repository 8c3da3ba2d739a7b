// One open socket to a server. The server answers in order, so any number of commands may be under
// way at once ("pipelining"), and a queue is all that it takes to match replies to them.
//
//   connection.send({wire::command(wire::stats), [](Result<wire::Reply> reply) { ... }});
//   connection.write(now);
//   connection.read(now);  // Calls the handlers. Throws when the connection is of no more use.
//   return connection.waits(now);
#pragma once

#include <deque>
#include <functional>

#include "eventloop/beanstalk/wire.hpp"
#include "eventloop/core/next.hpp"

namespace eventloop::beanstalk {

struct Request {
  wire::Command command;
  std::function<void(Result<wire::Reply>)> on_reply;  // Called exactly once. It runs no user code.
  bool has_sequel = false;  // on_reply may send another, which no later request may overtake.
  Duration server_waits{};  // How long the server may rightly take.
};

class Connection {
 public:
  Connection(Fd socket, Duration reply_timeout);

  void send(Request request);  // Only gathers it for write().
  void write(TimePoint now);
  void read(TimePoint now);
  Next waits(TimePoint now);

  bool is_idle() const { return in_flight_.empty(); }
  bool takes_more() const;

  // Answers every request in flight with this error.
  void fail(const std::system_error& error);

 private:
  void handle_replies();
  TimePoint deadline() const;

  Fd socket_;
  Duration reply_timeout_;
  std::deque<Request> in_flight_;
  std::string output_;
  std::size_t written_ = 0;
  bool is_full_ = false;  // The socket did not take all of the last write.
  std::string input_;
  TimePoint gather_until_;
  std::optional<TimePoint> silent_since_;  // While a reply is owed.
};

}  // namespace eventloop::beanstalk
