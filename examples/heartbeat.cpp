// A daemon in ten lines: execute() runs at once, and then every second until Ctrl-C.

#include <eventloop/daemon/daemon.hpp>

using namespace std::chrono_literals;

class Heartbeat : public eventloop::Daemon {
  void execute() override { log("Daemon Loop " + std::to_string(iterations())); }
};

int main() { return Heartbeat{}.set_verbose(true).set_loop_interval(1s).run(); }
