// A daemon that serves its workers' status over HTTP, to this machine only. Ctrl-C ends it.
// Usage: status_port [PORT], and then curl the address that it prints.

#include <iostream>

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
    listener_ = add<ListenEvent>(address_, [this](Fd socket) { serve(std::move(socket)); });
  }

  // Not in initialize(): only by now do we know that the port was not taken.
  void execute() override {
    if (iterations() > 1) return;
    const Address& address = listener_->address();
    std::cout << "listening on " << address.host << ' ' << address.port << "\ntry: curl http://"
              << to_string(address) << '/' << std::endl;
  }

  // A request's first line begins with its method, such as GET, and an empty line ends it.
  void serve(Fd socket) {
    auto stream = add<StreamEvent>(std::move(socket), [](Result<void>) {});
    add<TimerEvent>(10s, [stream] { stream->cancel(); });  // For a client that never asks.
    const auto method = std::make_shared<std::string>();
    stream->on_line([this, stream, method](std::string_view line) {
      if (method->empty()) {
        *method = line.substr(0, line.find(' '));
      } else if (line.empty()) {
        stream->write(answer_to(*method));
        stream->close();
      }
    });
    stream->on_wind_down([stream, method] {
      if (method->empty()) stream->close();  // One who has begun to ask is still answered.
    });
  }

  std::string answer_to(const std::string& method) const {
    if (method != "GET" && method != "HEAD") {
      return "HTTP/1.0 405 Method Not Allowed\r\nAllow: GET, HEAD\r\n\r\n";
    }
    std::string body;
    for (const WorkerStatus& worker : workers_->status()) body += summary_of(worker);
    return "HTTP/1.0 200 OK\r\nContent-Type: text/plain\r\nContent-Length: " +
           std::to_string(body.size()) + "\r\n\r\n" + (method == "GET" ? body : "");
  }

  static std::string summary_of(const WorkerStatus& worker) {
    std::string text =
        worker.name + (worker.pid ? " up as " + std::to_string(*worker.pid) : " down");
    text += ", restarts: " + std::to_string(worker.restarts);
    if (worker.last_exit) text += ", last end: " + to_string(*worker.last_exit);
    return text + '\n';
  }

  Address address_;
  std::shared_ptr<ListenEvent> listener_;
  std::shared_ptr<SupervisorEvent> workers_;
};

int main(int argc, char** argv) try {
  return StatusPort{{.port = port_from(argc, argv)}}.run();
} catch (const std::invalid_argument& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
