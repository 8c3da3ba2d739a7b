// A client's dealings with its server, over one connection after another. It connects when there
// is something to send, and makes each new connection use and watch the same queues as the last.
//
//   session.enqueue({wire::command(wire::stats), [](Result<wire::Reply> reply) { ... }});
//   session.receive(now);  // These two from each of the client's ticks.
//   return session.send(now);
#pragma once

#include "eventloop/beanstalk/chosen_queues.hpp"
#include "eventloop/beanstalk/connection.hpp"
#include "eventloop/beanstalk/held_jobs.hpp"
#include "eventloop/core/event.hpp"
#include "eventloop/net/address.hpp"

namespace eventloop::beanstalk {

class Session {
 public:
  Session(Event& client, const Options& options);

  void enqueue(Request request) { unsent_.push_back(std::move(request)); }
  void send_follow_up(Request request) { connection_->send(std::move(request)); }

  Result<void> receive(TimePoint now);  // Fails when the connection has just been lost.
  Next send(TimePoint now);
  void close();                                   // Answers nothing.
  void fail_all(const std::system_error& error);  // Answers everything, and closes.

  bool is_connected() const { return connection_.has_value(); }
  bool is_idle() const { return unsent_.empty() && (!connection_ || connection_->is_idle()); }
  Address address() const;

  HeldJobs held;

 private:
  Next connect(TimePoint now);
  void note_connected(Result<Fd> socket);
  void put_off_next_attempt(TimePoint now);
  void fail_unsent(const std::system_error& error);

  Event& client_;
  const Options& options_;
  std::shared_ptr<Event> connecting_;
  std::optional<Connection> connection_;
  std::deque<Request> unsent_;
  ChosenQueues chosen_;
  TimePoint next_attempt_;
  Duration last_pause_{};
};

}  // namespace eventloop::beanstalk
