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

#include "eventloop/beanstalk/assigns.hpp"
#include "eventloop/eventloop.hpp"

namespace eventloop::beanstalk {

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
  std::size_t backlog() const { return answers_.owed(); }

  std::string describe() const override { return "beanstalk " + to_string(session_.address()); }

 private:
  // From the second on, it asks for no more jobs. From the fourth on, it takes no calls.
  enum class State { Open, WindingDown, Quitting, Closing, CutOff, Closed };
  struct Restoring;

  Next start() override { return Next::when_woken(); }
  Next tick() override;
  void trigger() override;
  void cleanup() noexcept override;
  void wind_down() override { stop_assigning(State::WindingDown); }
  void close_last() override { quit(); }  // Until then, others' callbacks may have a job to finish.
  bool cut_off() override;
  void stop_assigning(State next);
  void close();

  void require_open() const;
  void enqueue(Request request, std::optional<JobId> job = {});
  template <class T, class Decode>
  Request request(wire::Command to_send, Callback<T> callback, Decode decode);
  template <class T, class Decode>
  void call(wire::Command to_send, Callback<T> callback, Decode decode);
  Request giving_back(JobId id, wire::Command to_send, Done callback);
  void give_back_with(std::optional<std::int64_t> priority, JobId id,
                      const std::function<wire::Command(const std::string&)>& command_for,
                      const Done& callback);
  Request restore_next(const std::shared_ptr<Restoring>& so_far);
  void show(wire::Command peek, ShowOptions options, MaybeJob callback);
  std::string text_of(JobId id) const { return std::to_string(session_.held.on_server(id)); }
  std::string text_of(const std::optional<JobDelay>& given) const;

  Options options_;
  State state_ = State::Open;
  std::vector<Done> on_quit_;
  Result<void> ending_;  // For those.
  Session session_{*this, options_};
  Answers answers_{*this};
  Assigns assigns_{session_, answers_};
};

}  // namespace eventloop::beanstalk
