// A client of the beanstalkd work queue, as one Event. README.md, beside this file, is the manual.
//
//   auto client = loop.add<beanstalk::Client>(beanstalk::Options{.host = "127.0.0.1"});
//   client->queue("some job data");
//   client->assign([=](Result<beanstalk::Job> job) {
//     std::cout << job.value().body;
//     client->finish(job.value().id);
//   });
//
// Calls take effect in the order made, and each is answered exactly once. The client connects on
// first use, and keeps the loop alive only while a call is unanswered. A bad name or number throws
// at once. Where a callback is left out, an error is thrown from run().
#pragma once

#include <set>

#include "eventloop/beanstalk/chosen_queues.hpp"
#include "eventloop/beanstalk/connection.hpp"
#include "eventloop/beanstalk/held_jobs.hpp"
#include "eventloop/eventloop.hpp"
#include "eventloop/support/callback.hpp"

namespace eventloop::beanstalk {

template <class T>
using Callback = std::function<void(Result<T>)>;

class Client : public Event {
 public:
  using Done = Callback<void>;
  using MaybeJob = Callback<std::optional<Job>>;
  using MaybeStats = Callback<std::optional<Stats>>;
  using Names = Callback<std::vector<std::string>>;

  explicit Client(Options options = {});

  void set_default_priority(std::int64_t priority);
  void set_default_delay(Duration delay);
  void set_default_time_to_run(Duration time_to_run);

  // Producing.
  void select_queue(const std::string& name, Done callback = {});
  void queue(std::string_view body, Callback<JobId> callback = {}) {
    queue(body, {}, std::move(callback));
  }
  void queue(std::string_view body, const JobOptions& given, Callback<JobId> callback = {});

  // Working. The first two answer with the number of queues now watched.
  void watch_queue(const std::string& name, Callback<std::size_t> callback = {});
  void ignore_queue(const std::string& name, Callback<std::size_t> callback = {});
  void assign(Callback<Job> callback);
  void assign(Delay timeout, MaybeJob callback);  // Empty: none came in time.
  void reserve_job(JobId id, Callback<Job> callback);
  void finish(JobId id, Done callback = {});
  void touch(JobId id, Done callback = {});
  void release(JobId id, Done callback = {}) { release(id, {}, std::move(callback)); }
  void release(JobId id, const ReleaseOptions& options, Done callback = {});
  void suspend(JobId id, Done callback = {}) { suspend(id, {}, std::move(callback)); }
  void suspend(JobId id, const SuspendOptions& options, Done callback = {});

  // Managing. restore() takes suspended jobs only, from the selected queue, and says how many.
  void delete_job(JobId id, Done callback = {});
  void restore(std::int64_t at_most, Callback<std::size_t> callback = {});
  void kick_job(JobId id, Done callback = {});
  void pause_queue(const std::string& name, Duration duration, Done callback = {});

  // Looking. "Next" means in the selected queue. What is not there gives an empty answer.
  void show_job(JobId id, MaybeJob callback) { show_job(id, {}, std::move(callback)); }
  void show_job(JobId id, ShowOptions options, MaybeJob callback);
  void show_next_ready_job(MaybeJob callback) { show_next_ready_job({}, std::move(callback)); }
  void show_next_ready_job(ShowOptions options, MaybeJob callback);
  void show_next_delayed_job(MaybeJob callback) { show_next_delayed_job({}, std::move(callback)); }
  void show_next_delayed_job(ShowOptions options, MaybeJob callback);
  void show_next_suspended_job(MaybeJob callback) {
    show_next_suspended_job({}, std::move(callback));
  }
  void show_next_suspended_job(ShowOptions options, MaybeJob callback);
  void get_selected_queue(Callback<std::string> callback);
  void get_watched_queues(Names callback);
  void get_queues(Names callback);
  void get_job_stats(JobId id, MaybeStats callback);
  void get_queue_stats(const std::string& name, MaybeStats callback);
  void get_server_stats(Callback<Stats> callback);

  // Ends the client, once every call has its answer. Waiting assigns are answered without a job.
  void quit(Done callback = {});

  // Calls that have no answer yet. A producer can pause while this is high.
  std::size_t backlog() const { return backlog_; }

  std::string describe() const override;

 private:
  enum class State { Open, Quitting, Closing, Closed };

  // An assign's deadline, and its number: among equal deadlines the oldest goes first.
  using Turn = std::pair<TimePoint, std::uint64_t>;

  // client.cpp: the event.
  Next start() override { return Next::when_woken(); }
  Next tick() override;
  void trigger() override;
  void cleanup() noexcept override;
  void receive();
  void run_callbacks();
  void send();
  void connect();
  void close();
  void fail_unsent(const std::system_error& error);
  void enqueue(Request request, std::optional<JobId> job = {});
  void require_open() const;

  // Callbacks are put aside, and run from one place. They call back into the client, which must not
  // happen while it is half-way through a reply.
  template <class T>
  void answer(Callback<T> callback, Result<T> result) {
    answers_.emplace_back([callback = std::move(callback), result = std::move(result)]() mutable {
      detail::deliver(callback, std::move(result));
    });
  }

  // assign.cpp: waiting for jobs without holding up the connection.
  Request reserve(Turn turn, Duration server_waits);
  void note_reserve(Turn turn, Result<wire::Reply> reply);
  void end_assign(Turn turn, Result<std::optional<Job>> result);
  void ask_again(Duration server_waits);
  Next poll_for_a_job();
  Job take_job(wire::Reply& reply);

  // calls.cpp: the rest of the vocabulary.
  template <class T, class Decode>
  Request request(wire::Command to_send, Callback<T> callback, Decode decode);
  template <class T, class Decode>
  void call(wire::Command to_send, Callback<T> callback, Decode decode);
  Request giving_back(JobId id, wire::Command to_send, Done callback);
  void give_back_with(std::optional<std::int64_t> priority, JobId id,
                      const std::function<wire::Command(const std::string&)>& command_for,
                      const Done& callback);
  Request restore_next(std::size_t done, std::size_t most, Callback<std::size_t> callback);
  void show(wire::Command peek, ShowOptions options, MaybeJob callback);
  std::string text_of(JobId id) const { return std::to_string(held_.on_server(id)); }
  std::string text_of(const std::optional<JobDelay>& given) const;

  Options options_;
  State state_ = State::Open;
  std::shared_ptr<Event> connecting_;
  std::shared_ptr<Event> callbacks_;
  std::optional<Connection> connection_;
  std::deque<Request> unsent_;
  std::deque<std::function<void()>> answers_;  // Callbacks with their results, ready to run.
  std::size_t backlog_ = 0;
  std::vector<Done> on_quit_;

  ChosenQueues chosen_;
  HeldJobs held_;

  std::map<Turn, MaybeJob> assigns_;  // All that are unanswered ...
  std::set<Turn> waiting_;            // ... and those of them with no reserve under way.
  std::uint64_t assigns_made_ = 0;
  std::optional<Turn> polling_for_;
  TimePoint next_poll_;
  bool is_telling_of_quit_ = false;
};

}  // namespace eventloop::beanstalk
