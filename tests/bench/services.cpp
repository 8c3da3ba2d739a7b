// The supervisor and the daemon.

#include <fcntl.h>

#include <deque>

#include <eventloop/daemon/daemon.hpp>

#include "eventloop/system/pipe.hpp"
#include "tests/bench/clients.hpp"

namespace {

using namespace bench;
using namespace eventloop;

const Command sleeper{{"sleep", "1000"}};

Size restart(Size size) {
  EventLoop loop;
  Size exits = 0;
  loop.add<SupervisorEvent>(SupervisorOptions{.workers = {{"w", sleeper, Restart::always(0s)}},
                                              .on_exit = [&](const WorkerExit&) { ++exits; },
                                              .announce = false});
  while (exits < size) {
    loop.step(2ms);  // Lets the worker settle into its sleep.
    pid_t worker = 0;
    std::ifstream{"/proc/thread-self/children"} >> worker;
    const Clock::time_point crashed = Clock::now();
    require(worker > 1 && ::kill(worker, SIGKILL) == 0);
    // The tick that reports the exit also starts the replacement, and waits for its execve().
    const Size before = exits;
    while (exits == before) loop.step();
    samples.push_back(seconds(Clock::now() - crashed));
  }
  return exits;
}

Size idle_workers(Size size) {
  SupervisorOptions options;
  for (Size i = 0; i < size; ++i) options.workers.push_back({std::to_string(i), sleeper});
  EventLoop loop;
  const auto supervisor = loop.add<SupervisorEvent>(options);
  loop.step(0s);
  const auto second = loop.add<TimerEvent>(1s, [] {});
  samples = {-1};  // The timer's own wake-up does not count.
  for (; second->active(); ++samples[0]) loop.step();
  return supervisor->running();
}

Command chatty(Size lines) {
  return {{"sh", "-c", "yes " + std::string(49, 'x') + " | head -n " + std::to_string(lines)}};
}

template <Output output>
Size worker_lines(Size size) {
  const Fd results{::dup(STDOUT_FILENO)};
  ::dup2(Fd{::open("/dev/null", O_WRONLY)}.get(), STDOUT_FILENO);
  SupervisorOptions options{.output = output};
  for (const char* name : {"a", "b", "c", "d"}) options.workers.push_back({name, chatty(size / 4)});
  EventLoop loop;
  const auto supervisor = loop.add<SupervisorEvent>(options);
  while (loop.step()) {
    if (output == Output::Keep) supervisor->read();
  }
  ::dup2(results.get(), STDOUT_FILENO);
  return size;
}

// Reads a pipe to its end in a process of its own, and gives the end to write to.
Fd start_reader(bool slow) {
  Pipe pipe = make_pipe();
  if (::fork() != 0) return std::move(pipe.write_end);
  pipe.write_end.close();
  std::vector<char> buffer(slow ? 4096 : 65536);
  while (::read(pipe.read_end.get(), buffer.data(), buffer.size()) > 0) {
    if (slow) ::usleep(50);
  }
  ::_exit(0);
}

// One chatty worker among idle ones. Starting and stopping those is not on the clock.
template <Size idle, bool slow_reader>
Size lines_among(Size size) {
  const Fd results{::dup(STDOUT_FILENO)};
  ::dup2(start_reader(slow_reader).get(), STDOUT_FILENO);
  {
    bool finished = false;
    SupervisorOptions options{.on_exit = [&](const WorkerExit&) { finished = true; },
                              .announce = false};
    for (Size i = 0; i < idle; ++i) options.workers.push_back({std::to_string(i), sleeper});
    options.workers.push_back({"a", chatty(size)});
    EventLoop loop;
    const auto supervisor = loop.add<SupervisorEvent>(options);
    while (supervisor->running() <= idle && !finished) loop.step();
    start_stopwatch();
    while (!finished && supervisor->active()) loop.step();
    stop_stopwatch();
    supervisor->stop();
    loop.run();
  }
  ::dup2(results.get(), STDOUT_FILENO);
  return size;
}

struct Executing : Daemon {
  explicit Executing(std::function<void(Daemon&)> action) : action(std::move(action)) {}
  void execute() override { action(*this); }
  std::function<void(Daemon&)> action;
};

const std::string message(50, 'x');

Size log_lines(Size size) {
  std::filesystem::remove("log");
  start_stopwatch();
  Executing{[size](Daemon& daemon) {
    for (Size i = 0; i < size; ++i) daemon.log(message);
    daemon.shutdown();
  }}.set_log_file("log")
      .run();
  return size;
}

Size bare_log(Size size) {
  std::filesystem::remove("log");
  start_stopwatch();
  const Fd file{::open("log", O_WRONLY | O_CREAT | O_APPEND, 0644)};
  const std::string line = "2027-01-01 15:04:44.7415: 5453     5453: " + message + '\n';
  for (Size i = 0; i < size; ++i) require(::write(file.get(), line.data(), line.size()) > 0);
  return size;
}

Size drift(Size cycles) {
  Clock::time_point first;
  Executing{[&](Daemon& daemon) {
    if (daemon.iterations() == 1) first = Clock::now();
    if (daemon.iterations() <= cycles) return;
    samples = {std::abs(seconds(Clock::now() - first - static_cast<long>(cycles) * 10ms))};
    daemon.shutdown();
  }}.set_loop_interval(10ms)
      .run();
  return cycles;
}

// Each client sends its number. It must get that back, and then a clean end.
void ask_and_wait(std::uint16_t port, Size clients) {
  std::vector<Fd> sockets;
  for (Size i = 0; i < clients; ++i) {
    const int socket = sockets.emplace_back(::socket(AF_INET, SOCK_STREAM, 0)).get();
    connect_to_loopback(socket, port);
    require(::dprintf(socket, "%zu\n", i) > 0);
  }
  for (Size i = 0; i < clients; ++i) {
    std::array<char, 32> answer{};
    require(::recv(sockets[i].get(), answer.data(), answer.size() - 1, MSG_WAITALL) >= 0);
    check(answer.data() == std::to_string(i) + '\n', "a client did not get its answer");
    sockets[i].close();
  }
}

// It gets SIGTERM when it owes every client an answer. It then gives one in each pass, so any work
// that a pass does for every client makes the whole quadratic.
class Owing : public Daemon {
 public:
  explicit Owing(Size clients) : clients_(clients) {}

 private:
  void initialize() override {
    const auto listener = add<ListenEvent>(Address{}, [this](Fd socket) {
      const auto stream = add<StreamEvent>(std::move(socket));
      stream->on_line([this, stream](std::string_view line) { owe(stream, line); });
    });
    on_shutdown([this] { answer_next(); });
    fork_clients([&] { ask_and_wait(listener->address().port, clients_); });
  }

  void execute() override {}

  void owe(const std::shared_ptr<StreamEvent>& stream, std::string_view line) {
    owed_.emplace_back(stream, std::string{line} + '\n');
    if (owed_.size() < clients_) return;
    start_stopwatch();
    std::raise(SIGTERM);
  }

  void answer_next() {
    const auto& [stream, answer] = owed_.front();
    stream->write(answer);
    stream->close();
    owed_.pop_front();
    if (!owed_.empty()) add<TimerEvent>(0s, [this] { answer_next(); });
  }

  Size clients_;
  std::deque<std::pair<std::shared_ptr<StreamEvent>, std::string>> owed_;
};

Size shut_down(Size clients) {
  const int exit_code = Owing{std::max<Size>(clients, 1)}.set_task_grace(60s).run();
  wait_for_clients();
  check(exit_code == 0, "the daemon did not end gracefully");
  return clients;
}

const Register ours{"ours",
                    {{"restart", restart},
                     {"idle_workers", idle_workers},
                     {"forward", worker_lines<Output::Forward>},
                     {"crowded", lines_among<1000, false>},
                     {"crowded_slow", lines_among<1000, true>},
                     {"keep", worker_lines<Output::Keep>},
                     {"log", log_lines},
                     {"drift", drift},
                     {"shutdown", shut_down}}};
const Register alone{"alone",
                     {{"crowded", lines_among<0, false>}, {"crowded_slow", lines_among<0, true>}}};
const Register bare{"bare", {{"log", bare_log}}};

}  // namespace
