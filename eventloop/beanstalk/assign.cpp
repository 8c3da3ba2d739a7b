// Waiting for a job. The protocol's plain "reserve" holds up every command behind it and cannot be
// called off, so the waiting is done here instead. An assign first asks without waiting, in line
// with the other calls. If that finds nothing, the client keeps asking on its behalf.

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

void Client::assign(detail::Delay timeout, MaybeJob callback) {
  require_open();
  const Turn turn{detail::after(loop().now(), timeout), ++assigns_made_};
  assigns_.emplace(turn, detail::required(std::move(callback)));
  if (state_ == State::Open) return enqueue({reserve(turn, 0s)});
  // Were it served, a worker that always asks for one more would never let quit() finish.
  ++backlog_;
  end_assign(turn, std::system_error(Error::Quitting, "assign"));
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
    waiting_.insert(turn);
    return;
  }
  if (!reply) return end_assign(turn, reply.error());
  end_assign(turn, std::optional{take_job(reply.value())});
  // Where there was one job there may be many. Asking for two more each time reaches any number of
  // waiting assigns in a few round trips, without asking for all of them on every job.
  next_poll_ = {};
  for (int i = 0; i < 2 && !waiting_.empty() && state_ == State::Open; ++i) {
    unsent_.push_back({reserve(waiting_.extract(waiting_.begin()).value(), 0s)});
  }
}

void Client::end_assign(Turn turn, Result<std::optional<Job>> result) {
  answer(std::move(assigns_.extract(turn).mapped()), std::move(result));
}

void Client::end_overdue_assigns() {
  while (!waiting_.empty() && (state_ != State::Open || waiting_.begin()->first <= loop().now())) {
    end_assign(waiting_.extract(waiting_.begin()).value(), std::optional<Job>{});
  }
}

// The server is asked to wait only when that is unlikely to hold anything up: with a job in hand,
// a finish is coming. The pause between other polls is also what keeps DEADLINE_SOON, which comes
// back at once, from making us spin.
Next Client::poll_for_a_job() {
  if (waiting_.empty()) return Next::when_woken();
  const TimePoint now = loop().now();
  if (!polling_for_ && now >= next_poll_ && state_ == State::Open) {
    const Turn turn = waiting_.extract(waiting_.begin()).value();
    const bool is_quiet = unsent_.empty() && connection_->is_idle() && held_.empty();
    const bool has_time = turn.first - now > long_poll - time_between_polls;
    unsent_.push_back({reserve(turn, is_quiet && has_time ? long_poll : 0s)});
    polling_for_ = turn;
    next_poll_ = now + time_between_polls;
  }
  const TimePoint first_deadline = waiting_.empty() ? detail::never : waiting_.begin()->first;
  return Next::at(first_deadline) | Next::at(polling_for_ ? detail::never : next_poll_);
}

Job Client::take_job(wire::Reply& reply) {
  const JobId id = held_.take(reply.number, reply.text);
  return {id, std::move(reply.text)};
}

}  // namespace eventloop::beanstalk
