// A daemon that keeps every program in a folder running. On SIGHUP it looks again: new programs
// and those that have ended start, changed ones restart, removed ones stop, and the rest run on.
// Usage: reload FOLDER

#include <iostream>

#include <eventloop/daemon/daemon.hpp>

using namespace eventloop;
namespace fs = std::filesystem;

class Reloading : public Daemon {
 public:
  explicit Reloading(const fs::path& folder) : folder_(fs::absolute(folder)) {}

 private:
  using Programs = std::map<std::string, fs::file_time_type>;

  void initialize() override {
    reload();
    on_signal(SIGHUP, [this](int) {
      try {
        if (!is_shutting_down()) reload();
      } catch (const std::exception& error) {
        log(error.what());  // A bad reload is no reason to stop healthy workers.
      }
    });
  }

  void execute() override {}

  void reload() {
    Programs wanted;
    for (const auto& file : fs::directory_iterator{folder_}) {
      wanted[file.path().filename()] = file.last_write_time();
    }
    // A supervisor ends when it has no worker left.
    if (!workers_ || !workers_->active()) workers_ = start_workers({});

    Programs added = wanted;
    for (const WorkerStatus& worker : workers_->status()) {
      added.erase(worker.name);
      if (!wanted.contains(worker.name)) {
        workers_->remove_worker(worker.name);
      } else if (!worker.pid || wanted[worker.name] != known_[worker.name]) {
        workers_->restart_worker(worker.name);
      }
    }
    for (const auto& [name, time] : added) workers_->add_worker({name, Command{{folder_ / name}}});
    known_ = wanted;
  }

  fs::path folder_;
  Programs known_;
  std::shared_ptr<SupervisorEvent> workers_;
};

int main(int argc, char** argv) {
  if (argc == 2) return Reloading{argv[1]}.run();
  std::cerr << "usage: reload FOLDER\n";
  return 1;
}
