#include "eventloop/beanstalk/assigns.hpp"

#include "eventloop/core/event_loop.hpp"

namespace eventloop::beanstalk {

using namespace std::chrono_literals;

constexpr Duration long_poll = 1s;  // The shortest wait that the server offers.
constexpr Duration time_between_polls = 100ms;

void Assigns::add(TimePoint deadline, MaybeJob callback) {
  if (std::exchange(is_telling_of_quit_, false)) {
    throw std::logic_error("assign() gave Error::Quitting: stop asking");
  }
  answers_.promise();
  if (!is_quitting_) return ask({deadline, ++added_}, std::move(callback), 0s);
  // Were it served, a worker that always asks for one more would never let quit() finish.
  const auto tell = [this, callback = std::move(callback)](Result<std::optional<Job>> error) {
    is_telling_of_quit_ = true;
    callback(std::move(error));
    is_telling_of_quit_ = false;
  };
  answers_.give<std::optional<Job>>(tell, std::system_error(Error::Quitting, "assign"));
}

// The server is asked to wait only when that is unlikely to hold anything up: with a job in hand,
// a finish is coming. The pause between other polls is also what keeps DEADLINE_SOON, which comes
// back at once, from making us spin.
Next Assigns::poll(TimePoint now) {
  if (is_quitting_) answer_waiting(std::optional<Job>{});
  // Callbacks go first, or a long poll would get in ahead of the calls that they make.
  if (answers_.are_ready()) return Next::when_woken();

  const auto first_deadline = [this] {
    return waiting_.empty() ? detail::never : waiting_.begin()->first.first;
  };
  while (first_deadline() <= now) ask_for_first_waiting(0s);  // One last look.
  if (!waiting_.empty() && !polling_for_ && now >= next_poll_) {
    polling_for_ = waiting_.begin()->first;
    next_poll_ = now + time_between_polls;
    const bool is_quiet = session_.is_idle() && session_.held.empty();
    const bool has_time = first_deadline() - now > long_poll - time_between_polls;
    ask_for_first_waiting(is_quiet && has_time ? long_poll : 0s);
  }
  if (waiting_.empty() || polling_for_) return Next::at(first_deadline());
  return Next::at(first_deadline()) | Next::at(next_poll_);
}

void Assigns::ask_for_first_waiting(Duration server_waits) {
  auto [turn, callback] = std::move(*waiting_.begin());
  waiting_.erase(waiting_.begin());
  ask(turn, std::move(callback), server_waits);
}

void Assigns::ask(Turn turn, MaybeJob callback, Duration server_waits) {
  auto on_reply = [this, turn, callback = std::move(callback)](Result<wire::Reply> reply) mutable {
    note_reply(turn, std::move(callback), std::move(reply));
  };
  const wire::Command reserve = wire::command(wire::reserve, {std::to_string(server_waits / 1s)});
  session_.enqueue({reserve, std::move(on_reply), Request::NoFollowUp, server_waits});
}

void Assigns::note_reply(Turn turn, MaybeJob callback, Result<wire::Reply> reply) {
  if (polling_for_ == turn) polling_for_.reset();
  if (reply) {
    Job job = session_.held.take(reply.value().number, std::move(reply.value().text));
    answers_.give<std::optional<Job>>(std::move(callback), {std::move(job)});
    // Where there was one job there may be many. Asking for two more each time reaches any number
    // of waiting assigns in a few round trips, without asking for all of them on every job.
    next_poll_ = {};
    for (int i = 0; i < 2 && !waiting_.empty() && !is_quitting_; ++i) ask_for_first_waiting(0s);
  } else if (reply.error().code() != Error::NoJob) {
    answers_.give<std::optional<Job>>(std::move(callback), reply.error());
  } else if (EventLoop::current().now() >= turn.first) {
    answers_.give<std::optional<Job>>(std::move(callback), std::optional<Job>{});
  } else {
    waiting_.emplace(turn, std::move(callback));
  }
}

void Assigns::answer_waiting(const Result<std::optional<Job>>& result) {
  for (auto& [turn, callback] : waiting_) answers_.give(std::move(callback), result);
  waiting_.clear();
}

}  // namespace eventloop::beanstalk
