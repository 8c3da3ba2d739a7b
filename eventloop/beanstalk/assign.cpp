// Waiting for a job. The protocol's plain "reserve" holds up every command behind it and cannot be
// called off, so the waiting is done here instead. An assign first asks without waiting, in line
// with the other calls. If that finds nothing, the client keeps asking on its behalf:
//
//   assign() --> [a reserve is under way] --> answered: a job, an error, or its time is up
//                     |             ^
//            "no job" v             | poll_for_a_job(), for the one whose deadline is first
//                     [  waiting_   ]

#include "eventloop/beanstalk/client.hpp"

namespace eventloop::beanstalk {
namespace {

using namespace std::chrono_literals;

constexpr Duration long_poll = 1s;  // The shortest wait that the server offers.
constexpr Duration time_between_polls = 100ms;

}  // namespace

void Client::assign(Callback<Job> callback) {
  assign(forever,
         [callback = detail::required(std::move(callback))](Result<std::optional<Job>> job) {
           if (!job) return callback(job.error());
           if (!job.value()) return callback(std::system_error(Error::Quitting, "assign"));
           callback(std::move(*job.value()));
         });
}

void Client::assign(Delay timeout, MaybeJob callback) {
  require_open();
  const Turn turn{detail::after(loop().now(), timeout), ++assigns_made_};
  callback = detail::required(std::move(callback));
  if (state_ == State::Open) {
    assigns_.emplace(turn, std::move(callback));
    return enqueue(reserve(turn, 0s));
  }
  // Were it served, a worker that always asks for one more would never let quit() finish.
  if (is_telling_of_quit_) throw std::logic_error("assign() gave Error::Quitting: stop asking");
  ++backlog_;
  answers_.emplace_back([this, callback = std::move(callback)] {
    is_telling_of_quit_ = true;
    callback(std::system_error(Error::Quitting, "assign"));
  });
  wake();
}

Request Client::reserve(Turn turn, Duration server_waits) {
  return {
      .command = wire::command(wire::reserve, {wire::seconds("a wait", server_waits)}),
      .on_reply = [this, turn](Result<wire::Reply> reply) { note_reserve(turn, std::move(reply)); },
      .server_waits = server_waits};
}

void Client::note_reserve(Turn turn, Result<wire::Reply> reply) {
  if (polling_for_ == turn) polling_for_.reset();
  if (!reply && reply.error().code() == Error::NoJob) {
    if (loop().now() >= turn.first) return end_assign(turn, std::optional<Job>{});
    waiting_.insert(turn);
    return;
  }
  if (!reply) return end_assign(turn, reply.error());
  end_assign(turn, std::optional{take_job(reply.value())});
  // Where there was one job there may be many. Asking for two more each time reaches any number of
  // waiting assigns in a few round trips, without asking for all of them on every job.
  next_poll_ = {};
  for (int i = 0; i < 2 && !waiting_.empty() && state_ == State::Open; ++i) ask_again(0s);
}

void Client::ask_again(Duration server_waits) {
  unsent_.push_back(reserve(waiting_.extract(waiting_.begin()).value(), server_waits));
}

void Client::end_assign(Turn turn, Result<std::optional<Job>> result) {
  answer(std::move(assigns_.extract(turn).mapped()), std::move(result));
}

// The server is asked to wait only when that is unlikely to hold anything up: with a job in hand,
// a finish is coming. The pause between other polls is also what keeps DEADLINE_SOON, which comes
// back at once, from making us spin.
Next Client::poll_for_a_job() {
  if (state_ != State::Open) {
    for (const Turn& turn : std::exchange(waiting_, {})) end_assign(turn, std::optional<Job>{});
  }
  // Callbacks go first, or a long poll would get in ahead of the calls that they make.
  if (waiting_.empty() || !answers_.empty()) return Next::when_woken();

  const TimePoint now = loop().now();
  while (!waiting_.empty() && waiting_.begin()->first <= now) ask_again(0s);  // One last look.
  if (!waiting_.empty() && !polling_for_ && now >= next_poll_) {
    polling_for_ = *waiting_.begin();
    next_poll_ = now + time_between_polls;
    const bool is_quiet = unsent_.empty() && connection_->is_idle() && held_.empty();
    const bool has_time = polling_for_->first - now > long_poll - time_between_polls;
    ask_again(is_quiet && has_time ? long_poll : 0s);
  }
  if (waiting_.empty()) return Next::when_woken();
  return Next::at(waiting_.begin()->first) | Next::at(polling_for_ ? detail::never : next_poll_);
}

Job Client::take_job(wire::Reply& reply) {
  const JobId id = held_.take(reply.number, reply.text);
  return {id, std::move(reply.text)};
}

}  // namespace eventloop::beanstalk
