#include "eventloop/beanstalk/client.hpp"

namespace eventloop::beanstalk {
namespace {

using detail::required;
using std::chrono::system_clock;
using wire::command;
using wire::Reply;

Result<void> nothing(const Reply& /*reply*/) { return {}; }
std::uint64_t its_number(const Reply& reply) { return reply.number; }
std::string its_text(const Reply& reply) { return reply.text; }
std::vector<std::string> its_list(const Reply& reply) { return wire::parse_list(reply.text); }
Stats its_stats(const Reply& reply) { return wire::parse_stats(reply.text); }

template <class T>
bool not_found(const Result<T>& result) {
  return !result && result.error().code() == Error::NotFound;
}

// For calls that only look: to them, "not found" is an answer and not an error.
template <class T>
Callback<T> empty_if_not_found(Callback<std::optional<T>> callback) {
  return [callback = required(std::move(callback))](Result<T> result) {
    if (not_found(result)) return callback(std::optional<T>{});
    if (!result) return callback(result.error());
    callback(std::optional<T>{std::move(result.value())});
  };
}

}  // namespace

// ---- The event.

Client::Client(Options options) : options_(std::move(options)) {
  set_default_priority(options_.priority);
  set_default_delay(options_.delay);
  set_default_time_to_run(options_.time_to_run);
  keep_loop_alive(false);
}

Next Client::tick() {
  const Result<void> received = session_.receive(loop().now());
  if (!received) assigns_.answer_waiting(received.error());
  Next next = assigns_.poll(loop().now());
  keep_loop_alive(backlog() > 0 || state_ >= State::Quitting);
  if (state_ == State::Quitting && backlog() == 0) close();
  if (state_ == State::CutOff && backlog() == 0) state_ = State::Closed;
  if (state_ == State::Closed) return Next::done();
  next |= session_.send(loop().now());
  answers_.run_in_next_pass();
  return next;
}

void Client::quit(Done callback) {
  if (!active()) return;
  if (callback) on_quit_.push_back(std::move(callback));
  stop_assigning(State::Quitting);
}

bool Client::cut_off() {
  const bool has_unanswered_calls = state_ <= State::Quitting && !session_.is_idle();
  if (has_unanswered_calls) ending_ = detail::cut_off_error(describe());
  session_.fail_all(detail::cut_off_error(describe()));
  state_ = State::CutOff;
  wake();
  return has_unanswered_calls;
}

void Client::stop_assigning(State next) {
  if (state_ >= next) return;
  state_ = next;
  assigns_.quit();
  keep_loop_alive(true);
  wake();
}

// The server answers "quit" by closing its end, and by then it has let go of our jobs.
void Client::close() {
  state_ = session_.is_connected() ? State::Closing : State::Closed;
  if (state_ == State::Closed) return;
  session_.enqueue({command(wire::quit), [this](const auto&) { state_ = State::Closed; }});
}

void Client::trigger() {
  for (const Done& callback : on_quit_) callback(ending_);
}

void Client::cleanup() noexcept {
  session_.close();
  assigns_.answer_waiting(std::optional<Job>{});  // Only to be dropped, with the other answers.
  answers_.drop_all();
  on_quit_.clear();
}

// ---- How a call is made.

// While Quitting, calls are still taken: the callback of a last assign has a job to finish.
void Client::require_open() const {
  if (active() && state_ <= State::Quitting) return;
  if (active() && state_ == State::CutOff) throw detail::cut_off_error(describe());
  throw std::logic_error("this beanstalk::Client is in no loop, or has ended: add a new one");
}

void Client::enqueue(Request request, std::optional<JobId> job) {
  require_open();
  request.job = job;
  session_.enqueue(std::move(request));
  answers_.promise();
}

// A request whose reply, put through `decode`, is the caller's answer.
template <class T, class Decode>
Request Client::request(wire::Command to_send, Callback<T> callback, Decode decode) {
  return {std::move(to_send),
          [this, callback = std::move(callback), decode](Result<Reply> reply) mutable {
            Result<T> result = reply ? Result<T>{decode(reply.value())} : reply.error();
            answers_.give(std::move(callback), std::move(result));
          }};
}

template <class T, class Decode>
void Client::call(wire::Command to_send, Callback<T> callback, Decode decode) {
  enqueue(request(std::move(to_send), std::move(callback), decode));
}

// ---- The vocabulary: for each call, the command that it sends and what the reply means.

void Client::set_default_priority(std::int64_t priority) {
  wire::number("priority", priority);
  options_.priority = priority;
}

void Client::set_default_delay(Duration delay) {
  wire::seconds("delay", delay);
  options_.delay = delay;
}

void Client::set_default_time_to_run(Duration time_to_run) {
  wire::seconds("time_to_run", time_to_run);
  options_.time_to_run = time_to_run;
}

std::string Client::text_of(const std::optional<JobDelay>& given) const {
  require_open();
  const JobDelay delay = given.value_or(options_.delay);
  if (const auto* length = std::get_if<Duration>(&delay)) return wire::seconds("delay", *length);
  const auto until = [](auto end, auto now) {
    return wire::seconds("delay", std::max(end, now) - now);
  };
  if (const auto* end = std::get_if<TimePoint>(&delay)) return until(*end, loop().now());
  return until(std::get<system_clock::time_point>(delay), system_clock::now());
}

void Client::select_queue(const std::string& name, Done callback) {
  call(command(wire::use, {wire::name(name)}), std::move(callback), nothing);
}

void Client::queue(std::string_view body, const JobOptions& given, Callback<JobId> callback) {
  const auto priority = wire::number("priority", given.priority.value_or(options_.priority));
  const auto time = wire::seconds("time_to_run", given.time_to_run.value_or(options_.time_to_run));
  call(command(wire::put, {priority, text_of(given.delay), time}, body), std::move(callback),
       its_number);
}

void Client::watch_queue(const std::string& name, Callback<std::size_t> callback) {
  call(command(wire::watch, {wire::name(name)}), std::move(callback), its_number);
}

void Client::ignore_queue(const std::string& name, Callback<std::size_t> callback) {
  call(command(wire::ignore, {wire::name(name)}), std::move(callback), its_number);
}

void Client::assign(Callback<Job> callback) {
  assign(forever, [callback = required(std::move(callback))](Result<std::optional<Job>> job) {
    if (!job) return callback(job.error());
    if (!job.value()) return callback(std::system_error(Error::Quitting, "assign"));
    callback(std::move(*job.value()));
  });
}

void Client::assign(Delay timeout, MaybeJob callback) {
  require_open();
  assigns_.add(detail::after(loop().now(), timeout), required(std::move(callback)));
}

void Client::reserve_job(JobId id, Callback<Job> callback) {
  const auto its_job = [this](Reply& reply) {
    return session_.held.take(reply.number, reply.text);
  };
  call(command(wire::reserve_job, {text_of(id)}), required(std::move(callback)), its_job);
}

void Client::finish(JobId id, Done callback) {
  enqueue(giving_back(id, command(wire::delete_job, {text_of(id)}), std::move(callback)), id);
}

void Client::delete_job(JobId id, Done callback) {
  enqueue(giving_back(id, command(wire::delete_job, {text_of(id)}), std::move(callback)));
}

void Client::touch(JobId id, Done callback) {
  enqueue(request(command(wire::touch, {text_of(id)}), std::move(callback), nothing), id);
}

void Client::release(JobId id, const ReleaseOptions& options, Done callback) {
  const auto release = [job = text_of(id), delay = text_of(options.delay)](const auto& priority) {
    return command(wire::release, {job, priority, delay});
  };
  give_back_with(options.priority, id, release, callback);
}

void Client::suspend(JobId id, const SuspendOptions& options, Done callback) {
  const auto bury = [job = text_of(id)](const auto& priority) {
    return command(wire::bury, {job, priority});
  };
  give_back_with(options.priority, id, bury, callback);
}

Request Client::giving_back(JobId id, wire::Command to_send, Done callback) {
  return {std::move(to_send),
          [this, id, callback = std::move(callback)](const Result<Reply>& reply) mutable {
            if (reply || not_found(reply)) session_.held.give_back(id);
            answers_.give(std::move(callback), reply ? Result<void>{} : reply.error());
          }};
}

// Both "release" and "bury" overwrite the priority, so keeping it means asking for it first.
void Client::give_back_with(std::optional<std::int64_t> priority, JobId id,
                            const std::function<wire::Command(const std::string&)>& command_for,
                            const Done& callback) {
  if (priority) {
    return enqueue(giving_back(id, command_for(wire::number("priority", *priority)), callback), id);
  }
  const auto follow_up = [=, this](const Result<Reply>& stats) {
    if (not_found(stats)) session_.held.give_back(id);
    if (!stats) return answers_.give<void>(callback, stats.error());
    const auto own = wire::parse_number(its_stats(stats.value())["pri"], stats.value().text);
    session_.send_follow_up(giving_back(id, command_for(std::to_string(own)), callback));
  };
  enqueue({command(wire::stats_job, {text_of(id)}), follow_up, Request::HasFollowUp}, id);
}

struct Client::Restoring {
  std::size_t at_most;
  Callback<std::size_t> callback;
  std::size_t done = 0;
  std::set<JobId> refused{};
};

void Client::restore(std::int64_t at_most, Callback<std::size_t> callback) {
  wire::number("the number of jobs to restore", at_most);
  const Restoring begun{static_cast<std::size_t>(at_most), std::move(callback)};
  enqueue(restore_next(std::make_shared<Restoring>(begun)));
}

// One job at a time, because "kick N" starts delayed jobs early when none is suspended. A kick that
// finds nothing means that another client was quicker, unless the same job then comes up again.
Request Client::restore_next(const std::shared_ptr<Restoring>& so_far) {
  const auto end = [=, this](Result<std::size_t> how) { answers_.give(so_far->callback, how); };
  const auto peeked = [=, this](const Result<Reply>& peek) {
    if (not_found(peek) || (peek && so_far->done == so_far->at_most)) return end(so_far->done);
    if (!peek) return end(peek.error());
    const JobId id = peek.value().number;
    if (so_far->refused.contains(id)) {
      return end(std::system_error(Error::NotRestored, "restore job " + std::to_string(id)));
    }
    const auto kicked = [=, this](const Result<Reply>& kick) {
      if (!kick && !not_found(kick)) return end(kick.error());
      if (kick) ++so_far->done;
      if (!kick) so_far->refused.insert(id);
      session_.send_follow_up(restore_next(so_far));
    };
    session_.send_follow_up(
        {command(wire::kick_job, {std::to_string(id)}), kicked, Request::HasFollowUp});
  };
  return {command(wire::peek_buried), peeked, Request::HasFollowUp};
}

void Client::kick_job(JobId id, Done callback) {
  call(command(wire::kick_job, {text_of(id)}), std::move(callback), nothing);
}

void Client::pause_queue(const std::string& name, Duration duration, Done callback) {
  const std::string seconds = wire::seconds("a pause", duration);
  call(command(wire::pause_tube, {wire::name(name), seconds}), std::move(callback), nothing);
}

void Client::show(wire::Command peek, ShowOptions options, MaybeJob callback) {
  const Callback<Job> then = empty_if_not_found(std::move(callback));
  const auto its_job = [](Reply& reply) { return Job{reply.number, std::move(reply.text)}; };
  if (!options.stats) return call(std::move(peek), then, its_job);
  const auto follow_up = [=, this](Result<Reply> reply) {
    if (!reply) return answers_.give<Job>(then, reply.error());
    const Job job = its_job(reply.value());
    const auto whole = [job](const Reply& more) { return Job{job.id, job.body, its_stats(more)}; };
    session_.send_follow_up(
        request(command(wire::stats_job, {std::to_string(job.id)}), then, whole));
  };
  enqueue({std::move(peek), follow_up, Request::HasFollowUp});
}

void Client::show_job(JobId id, ShowOptions options, MaybeJob callback) {
  show(command(wire::peek, {text_of(id)}), options, std::move(callback));
}

void Client::show_next_ready_job(ShowOptions options, MaybeJob callback) {
  show(command(wire::peek_ready), options, std::move(callback));
}

void Client::show_next_delayed_job(ShowOptions options, MaybeJob callback) {
  show(command(wire::peek_delayed), options, std::move(callback));
}

void Client::show_next_suspended_job(ShowOptions options, MaybeJob callback) {
  show(command(wire::peek_buried), options, std::move(callback));
}

void Client::get_selected_queue(Callback<std::string> callback) {
  call(command(wire::list_tube_used), required(std::move(callback)), its_text);
}

void Client::get_watched_queues(Names callback) {
  call(command(wire::list_tubes_watched), required(std::move(callback)), its_list);
}

void Client::get_queues(Names callback) {
  call(command(wire::list_tubes), required(std::move(callback)), its_list);
}

void Client::get_job_stats(JobId id, MaybeStats callback) {
  call(command(wire::stats_job, {text_of(id)}), empty_if_not_found(std::move(callback)), its_stats);
}

void Client::get_queue_stats(const std::string& name, MaybeStats callback) {
  const Callback<Stats> then = empty_if_not_found(std::move(callback));
  call(command(wire::stats_tube, {wire::name(name)}), then, its_stats);
}

void Client::get_server_stats(Callback<Stats> callback) {
  call(command(wire::stats), required(std::move(callback)), its_stats);
}

}  // namespace eventloop::beanstalk
