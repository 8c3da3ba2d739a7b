// Everything at once: a Daemon supervises four forked workers, each with its own loop and its own
// Beanstalk client. A job's body is the number of milliseconds that it takes.
// Usage: work_queue            starts a private server, queues 12 jobs, and ends when they are done
//        work_queue HOST:PORT  works for that server until stopped, on any number of machines

#include <unistd.h>

#include <thread>

#include <eventloop/beanstalk/client.hpp>
#include <eventloop/daemon/daemon.hpp>

#include "server_address.hpp"

using namespace eventloop;
using namespace std::chrono_literals;

class Workers : public Daemon {
 public:
  explicit Workers(beanstalk::Options server) : server_(std::move(server)) {}

 protected:
  void execute() override {}

  void initialize() override {
    const Fork worker{[this](const StopFlag& stop) { work(stop); }};
    const Restart patiently =
        Restart::backoff({.first = 10ms, .max_delay = 1s, .max_restarts = std::nullopt});
    SupervisorOptions options;
    for (const char* name : {"a", "b", "c", "d"}) {
      options.workers.push_back({name, worker, patiently});
    }
    start_workers(options);
  }

  const beanstalk::Options& server() const { return server_; }

 private:
  // In a worker's own process. SIGTERM is a callback like any other, so it cannot interrupt a job,
  // and quit() waits for the answer to the last finish().
  void work(const StopFlag& stop) {
    EventLoop loop;
    const auto client = loop.add<beanstalk::Client>(server_);
    loop.add<SignalEvent>(SIGTERM, [&] { client->quit(); });
    take_next(*client, stop);
    loop.run();
  }

  void take_next(beanstalk::Client& client, const StopFlag& stop) {
    // A SIGTERM that came during the job has set the flag, but its callback has yet to run.
    if (stop.requested()) return client.quit();
    client.assign([this, &client, &stop](Result<beanstalk::Job> assigned) {
      if (!assigned && assigned.error().code() == beanstalk::Error::Quitting) return;
      const beanstalk::Job& job = assigned.value();  // Any other error is a reason to restart.
      std::this_thread::sleep_for(std::atoi(job.body.c_str()) * 1ms);  // The work.
      log("did job " + std::to_string(job.id));
      client.finish(job.id);  // Only now: if we die earlier, the server gives it to someone else.
      take_next(client, stop);
    });
  }

  beanstalk::Options server_;
};

// The same, with a server and some jobs of its own.
class Demo : public Workers {
 public:
  explicit Demo(const std::string& folder) : Workers({.unix_socket = folder + "/socket"}) {}

 private:
  void initialize() override {
    // It has to outlast the workers. As a background event, it is not wound down with them.
    const Command beanstalkd{{"beanstalkd", "-l", "unix:" + server().unix_socket}};
    add<ProcessEvent>(beanstalkd)->keep_loop_alive(false);
    client_ = add<beanstalk::Client>(server());
  }

  void execute() override {
    if (client_->backlog() > 0) return;
    client_->get_server_stats([this](Result<beanstalk::Stats> stats) {
      if (!stats || is_shutting_down()) return;  // At first the server is not listening yet.
      if (stats.value().at("cmd-put") == "0") return begin();
      if (stats.value().at("cmd-delete") != "12") return;
      log("all done");
      shutdown();
    });
  }

  void begin() {
    for (int i = 0; i < 12; ++i) client_->queue("200");
    log("queued 12 jobs of 200 ms");
    Workers::initialize();
  }

  std::shared_ptr<beanstalk::Client> client_;
};

int main(int argc, char** argv) {
  if (argc > 1) return Workers{server_at(argv[1])}.run();
  std::string folder = std::filesystem::temp_directory_path() / "work_queue-XXXXXX";
  if (::mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot make " + folder);
  const int code = Demo{folder}.set_loop_interval(50ms).run();
  std::filesystem::remove_all(folder);
  return code;
}
