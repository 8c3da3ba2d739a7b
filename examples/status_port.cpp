// A daemon that serves its workers' status over HTTP, to this machine only. Ctrl-C ends it.
// Usage: status_port [PORT], and then curl the address that it logs.

#include <eventloop/daemon/daemon.hpp>

#include "port.hpp"

using namespace eventloop;
using namespace std::chrono_literals;

class StatusPort : public Daemon {
 public:
  explicit StatusPort(Address address) : address_(std::move(address)) {}

 private:
  void initialize() override {
    workers_ = start_workers({.workers = {{"steady", Command{{"sleep", "infinity"}}},
                                          {"flaky", Command{{"sh", "-c", "sleep 2; exit 3"}}}}});
    auto listener = add<ListenEvent>(address_, [this](Fd socket) { serve(std::move(socket)); });
    log("try: curl http://" + to_string(listener->address()) + '/');
  }

  void execute() override {}

  // Every request gets the same answer, so only its end matters: an empty line.
  void serve(Fd socket) {
    auto stream = add<StreamEvent>(std::move(socket), [](Result<void>) {});
    add<TimerEvent>(10s, [stream] { stream->cancel(); });  // For a client that never asks.
    stream->on_line([this, stream](std::string_view line) {
      if (!line.empty()) return;
      stream->write("HTTP/1.0 200 OK\r\nContent-Type: text/plain\r\n\r\n");
      for (const WorkerStatus& worker : workers_->status()) stream->write(summary_of(worker));
      stream->close();
    });
  }

  static std::string summary_of(const WorkerStatus& worker) {
    std::string text =
        worker.name + (worker.pid ? " up as " + std::to_string(*worker.pid) : " down");
    text += ", restarts: " + std::to_string(worker.restarts);
    if (worker.last_exit) text += ", last end: " + to_string(*worker.last_exit);
    return text + '\n';
  }

  Address address_;
  std::shared_ptr<SupervisorEvent> workers_;
};

int main(int argc, char** argv) { return StatusPort{{.port = port_from(argc, argv)}}.run(); }
