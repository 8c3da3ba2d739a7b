// The client's vocabulary: for each call, the command that it sends and what the reply means.

#include "eventloop/beanstalk/client.hpp"

namespace eventloop::beanstalk {
namespace {

using detail::required;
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

template <class T, class Decode>
Request Client::request(wire::Command command, Callback<T> callback, Decode decode) {
  return {std::move(command),
          [this, callback = std::move(callback), decode](Result<Reply> reply) mutable {
            Result<T> result = reply ? Result<T>{decode(reply.value())} : reply.error();
            answer(std::move(callback), std::move(result));
          }};
}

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
  const auto until = [](auto end, auto now) -> Duration { return std::max(end, now) - now; };
  if (const auto* length = std::get_if<Duration>(&delay)) return wire::seconds("delay", *length);
  if (const auto* end = std::get_if<TimePoint>(&delay)) {
    return wire::seconds("delay", until(*end, loop().now()));
  }
  using std::chrono::system_clock;
  return wire::seconds("delay",
                       until(std::get<system_clock::time_point>(delay), system_clock::now()));
}

void Client::select_queue(const std::string& name, Done callback) {
  enqueue({.request =
               request(wire::command(wire::use, {wire::name(name)}), std::move(callback), nothing),
           .change_state = [this, name] { selected_ = name; }});
}

void Client::queue(std::string_view body, const JobOptions& options, Callback<JobId> callback) {
  const std::string priority =
      wire::number("priority", options.priority.value_or(options_.priority));
  const std::string time_to_run =
      wire::seconds("time_to_run", options.time_to_run.value_or(options_.time_to_run));
  wire::Command put =
      wire::command(wire::put, {priority, text_of(options.delay), time_to_run}, body);
  enqueue({request(std::move(put), std::move(callback), its_number)});
}

void Client::watch_queue(const std::string& name, Callback<std::size_t> callback) {
  enqueue({.request = request(wire::command(wire::watch, {wire::name(name)}), std::move(callback),
                              its_number),
           .change_state = [this, name] { watched_.insert(name); }});
}

void Client::ignore_queue(const std::string& name, Callback<std::size_t> callback) {
  enqueue({.request = request(wire::command(wire::ignore, {wire::name(name)}), std::move(callback),
                              its_number),
           .change_state = [this, name] {
             if (watched_.size() > 1) watched_.erase(name);  // The server keeps the last one too.
           }});
}

void Client::reserve_job(JobId id, Callback<Job> callback) {
  enqueue({request(wire::command(wire::reserve_job, {text_of(id)}), required(std::move(callback)),
                   [this](Reply& reply) { return take_job(reply); })});
}

void Client::finish(JobId id, Done callback) {
  enqueue(
      {giving_back(id, wire::command(wire::delete_job, {text_of(id)}), std::move(callback)), id});
}

void Client::delete_job(JobId id, Done callback) {
  enqueue({giving_back(id, wire::command(wire::delete_job, {text_of(id)}), std::move(callback))});
}

void Client::touch(JobId id, Done callback) {
  enqueue({request(wire::command(wire::touch, {text_of(id)}), std::move(callback), nothing), id});
}

void Client::release(JobId id, const ReleaseOptions& options, Done callback) {
  const auto command = [job = text_of(id),
                        delay = text_of(options.delay)](const std::string& priority) {
    return wire::command(wire::release, {job, priority, delay});
  };
  with_priority(id, options.priority, command, std::move(callback));
}

void Client::suspend(JobId id, const SuspendOptions& options, Done callback) {
  const auto command = [job = text_of(id)](const std::string& priority) {
    return wire::command(wire::bury, {job, priority});
  };
  with_priority(id, options.priority, command, std::move(callback));
}

Request Client::giving_back(JobId id, wire::Command command, Done callback) {
  return {std::move(command),
          [this, id, callback = std::move(callback)](const Result<Reply>& reply) mutable {
            if (reply || not_found(reply)) held_.give_back(id);
            answer(std::move(callback), reply ? Result<void>{} : reply.error());
          }};
}

// Both "release" and "bury" overwrite the priority, so keeping it means asking for it first.
void Client::with_priority(JobId id, std::optional<std::int64_t> priority,
                           const std::function<wire::Command(const std::string&)>& command,
                           Done callback) {
  if (priority) {
    return enqueue(
        {giving_back(id, command(wire::number("priority", *priority)), std::move(callback)), id});
  }
  auto sequel = [this, id, command, callback = std::move(callback)](const Result<Reply>& stats) {
    if (not_found(stats)) held_.give_back(id);
    if (!stats) return answer<void>(callback, stats.error());
    const std::uint64_t own =
        wire::parse_number(its_stats(stats.value())["pri"], stats.value().text);
    connection_->send(giving_back(id, command(std::to_string(own)), callback));
  };
  enqueue({{wire::command(wire::stats_job, {text_of(id)}), std::move(sequel), true}, id});
}

void Client::restore(std::int64_t at_most, Callback<std::size_t> callback) {
  wire::number("the number of jobs to restore", at_most);
  enqueue({restore_next(0, static_cast<std::size_t>(at_most), std::move(callback))});
}

// One job at a time, because "kick N" starts delayed jobs early when none is suspended.
Request Client::restore_next(std::size_t restored, std::size_t at_most,
                             Callback<std::size_t> callback) {
  const auto kicked = [=, this](const Result<Reply>& reply) {
    if (!reply && !not_found(reply)) return answer<std::size_t>(callback, reply.error());
    connection_->send(restore_next(reply ? restored + 1 : restored, at_most, callback));
  };
  auto peeked = [=, this, callback = std::move(callback)](const Result<Reply>& reply) {
    if (not_found(reply) || (reply && restored == at_most)) {
      return answer<std::size_t>(callback, restored);
    }
    if (!reply) return answer<std::size_t>(callback, reply.error());
    connection_->send(
        {wire::command(wire::kick_job, {std::to_string(reply.value().number)}), kicked, true});
  };
  return {wire::command(wire::peek_buried), std::move(peeked), true};
}

void Client::kick_job(JobId id, Done callback) {
  enqueue({request(wire::command(wire::kick_job, {text_of(id)}), std::move(callback), nothing)});
}

void Client::pause_queue(const std::string& name, Duration duration, Done callback) {
  wire::Command pause =
      wire::command(wire::pause_tube, {wire::name(name), wire::seconds("a pause", duration)});
  enqueue({request(std::move(pause), std::move(callback), nothing)});
}

void Client::show(wire::Command peek, ShowOptions options, MaybeJob callback) {
  Request looking{.command = std::move(peek), .on_reply = {}, .has_sequel = options.stats};
  const Callback<Job> then = empty_if_not_found(std::move(callback));
  looking.on_reply = [this, options, then](Result<Reply> reply) {
    if (!reply) return answer<Job>(then, reply.error());
    Job job{reply.value().number, std::move(reply.value().text)};
    if (!options.stats) return answer<Job>(then, std::move(job));
    const auto with_stats = [job](const Reply& stats) {
      return Job{job.id, job.body, its_stats(stats)};
    };
    connection_->send(
        request(wire::command(wire::stats_job, {std::to_string(job.id)}), then, with_stats));
  };
  enqueue({std::move(looking)});
}

void Client::show_job(JobId id, ShowOptions options, MaybeJob callback) {
  show(wire::command(wire::peek, {text_of(id)}), options, std::move(callback));
}

void Client::show_next_ready_job(ShowOptions options, MaybeJob callback) {
  show(wire::command(wire::peek_ready), options, std::move(callback));
}

void Client::show_next_delayed_job(ShowOptions options, MaybeJob callback) {
  show(wire::command(wire::peek_delayed), options, std::move(callback));
}

void Client::show_next_suspended_job(ShowOptions options, MaybeJob callback) {
  show(wire::command(wire::peek_buried), options, std::move(callback));
}

void Client::get_selected_queue(Callback<std::string> callback) {
  enqueue({request(wire::command(wire::list_tube_used), required(std::move(callback)), its_text)});
}

void Client::get_watched_queues(Names callback) {
  enqueue(
      {request(wire::command(wire::list_tubes_watched), required(std::move(callback)), its_list)});
}

void Client::get_queues(Names callback) {
  enqueue({request(wire::command(wire::list_tubes), required(std::move(callback)), its_list)});
}

void Client::get_job_stats(JobId id, MaybeStats callback) {
  enqueue({request(wire::command(wire::stats_job, {text_of(id)}),
                   empty_if_not_found(std::move(callback)), its_stats)});
}

void Client::get_queue_stats(const std::string& name, MaybeStats callback) {
  enqueue({request(wire::command(wire::stats_tube, {wire::name(name)}),
                   empty_if_not_found(std::move(callback)), its_stats)});
}

void Client::get_server_stats(Callback<Stats> callback) {
  enqueue({request(wire::command(wire::stats), required(std::move(callback)), its_stats)});
}

}  // namespace eventloop::beanstalk
