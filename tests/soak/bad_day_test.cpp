// An ordinary bad day for a daemon: a terminal that nobody reads, a full disk, and a deploy.

#include <cstdlib>
#include <iostream>

#include "tests/daemon/fixture.hpp"
#include "tests/soak/soak.hpp"

namespace {

class BadDay : public Soak {
 protected:
  // Runs the daemon, with these workers, for a thousand beats at least and until `is_enough`.
  int run_beside(const std::vector<SupervisorOptions::Worker>& plan,
                 const std::function<bool()>& is_enough) {
    Scripted daemon;
    daemon.when_initializing = [&] {
      workers = daemon.start_workers({.workers = plan}, [this](const auto& end) {
        if (!end) error = end.error().what();
      });
    };
    daemon.when_executing = [&] {
      daemon.log(std::string(200, 'x'));
      if (!is_enough() || daemon.iterations() < 1000) return;
      EXPECT_EQ(status_of("steady").restarts, 0);
      EXPECT_TRUE(status_of("steady").pid);
      std::raise(SIGTERM);
    };
    return daemon.set_loop_interval(1ms).set_log_file(log_file).set_task_grace(1s).run();
  }

  WorkerStatus status_of(const std::string& name) const {
    for (const WorkerStatus& worker : workers->status()) {
      if (worker.name == name) return worker;
    }
    throw std::logic_error("no worker is named " + name);
  }

  const SupervisorOptions::Worker steady{"steady", Command{{"sleep", "1000"}}};
  TempDir dir;
  std::string log_file;
  std::string error;
  std::shared_ptr<SupervisorEvent> workers;
};

// Sends stdout or stderr elsewhere for as long as this exists.
class Diverted {
 public:
  Diverted(int stream, const Fd& to) : stream_(stream) { ::dup2(to.get(), stream); }
  Diverted(const Diverted&) = delete;
  Diverted& operator=(const Diverted&) = delete;
  ~Diverted() { ::dup2(before_.get(), stream_); }

 private:
  int stream_;
  Fd before_{::fcntl(stream_, F_DUPFD_CLOEXEC, 0)};
};

TEST_F(BadDay, AnUnreadTerminalStopsNeitherTimersNorRestartsNorTerm) {
  const Fd master{::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)};
  ASSERT_EQ(::unlockpt(master.get()), 0);
  const Fd terminal{::open(::ptsname(master.get()), O_RDWR | O_NOCTTY | O_CLOEXEC)};
  int code = 0;
  {
    const Diverted out{STDOUT_FILENO, terminal};
    const Diverted err{STDERR_FILENO, terminal};
    code = run_beside(
        {steady, {"chatty", Command{{"yes"}}}, {"brief", shell("exit 3"), Restart::always(1ms)}},
        [&] { return status_of("brief").restarts >= 100; });
  }
  EXPECT_EQ(code, 1);
  EXPECT_THAT(error, Not(IsEmpty()));
  EXPECT_EQ(::fcntl(terminal.get(), F_GETFL) & O_NONBLOCK, 0);
}

TEST_F(BadDay, AFullDiskStopsNoWorkerAndIsToldOfOnceAndInTheResult) {
  log_file = "/dev/full";
  {
    const Diverted out{STDOUT_FILENO, Fd{::open("/dev/full", O_WRONLY)}};
    const Diverted err{STDERR_FILENO, Fd{::open(dir.write("errors", "").c_str(), O_WRONLY)}};
    run_beside({steady, {"counter", Command{{"seq", "10000"}}, Restart::always(1ms)}},
               [&] { return status_of("counter").restarts >= 100; });
  }
  EXPECT_THAT(error, HasSubstr("No space left"));
  const Log errors = lines_of(content_of(dir.path("errors")));
  EXPECT_THAT(errors, Contains(HasSubstr("write log /dev/full: No space left")).Times(1));
  EXPECT_THAT(errors, Contains(HasSubstr("stdout: No space left")).Times(1));
  EXPECT_THAT(errors, Contains(testing::EndsWith("xxx")).Times(testing::Ge(1000)));
}

TEST_F(BadDay, RelaunchesThatFailDuringDeploysStopNobodyAndTheWorkerComesBack) {
  log_file = dir.path("log");
  const std::string program = dir.path("web");
  std::filesystem::copy_file("/bin/true", program);
  int deploys = 0;
  Fd being_written;
  const auto deploy_again_and_again = [&] {
    const WorkerStatus web = status_of("web");
    if (!web.last_exit) return false;
    if (being_written.is_open() && web.last_exit->code == 127) {
      being_written.close();
      ++deploys;
    } else if (!being_written.is_open() && web.last_exit->ok()) {
      being_written = Fd{::open(program.c_str(), O_WRONLY | O_CLOEXEC)};  // Fails while it runs.
    }
    return deploys >= 100;
  };
  EXPECT_EQ(run_beside({steady, {"web", Command{{program}}, Restart::always(5ms)}},
                       deploy_again_and_again),
            0);
  EXPECT_EQ(error, "");
  EXPECT_THAT(content_of(log_file), HasSubstr("Text file busy"));
}

}  // namespace
