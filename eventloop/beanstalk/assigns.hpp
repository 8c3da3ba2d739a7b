// Waiting for jobs. The protocol's plain "reserve" holds up every command behind it and cannot be
// called off, so the waiting is done here instead. An assign first asks without waiting, in line
// with the other calls. If that finds nothing, the client keeps asking on its behalf:
//
//   add() --> [a reserve is under way] --> answered: a job, an error, or its time is up
//                  |             ^
//         "no job" v             | poll(), for the one whose deadline is first
//                  [  waiting_   ]
#pragma once

#include "eventloop/beanstalk/answers.hpp"
#include "eventloop/beanstalk/session.hpp"

namespace eventloop::beanstalk {

class Assigns {
 public:
  using MaybeJob = Callback<std::optional<Job>>;

  Assigns(Session& session, Answers& answers) : session_(session), answers_(answers) {}

  void add(TimePoint deadline, MaybeJob callback);
  Next poll(TimePoint now);
  void answer_waiting(const Result<std::optional<Job>>& result);
  void quit() { is_quitting_ = true; }  // Ask the server for nothing more.

 private:
  // An assign's deadline, and its number: among equal deadlines the oldest goes first.
  using Turn = std::pair<TimePoint, std::uint64_t>;

  void ask(Turn turn, MaybeJob callback, Duration server_waits);
  void ask_for_first_waiting(Duration server_waits);
  void note_reply(Turn turn, MaybeJob callback, Result<wire::Reply> reply);

  Session& session_;
  Answers& answers_;
  std::map<Turn, MaybeJob> waiting_;
  std::uint64_t added_ = 0;
  std::optional<Turn> polling_for_;
  TimePoint next_poll_;
  bool is_quitting_ = false;
  bool is_telling_of_quit_ = false;
};

}  // namespace eventloop::beanstalk
