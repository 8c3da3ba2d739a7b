// examples/mini_redis beside the real redis-server, under redis-benchmark. Each run has a server of
// its own, on loopback, and the CPU time is that server's.

#include <eventloop/eventloop.hpp>

#include "tests/bench/clients.hpp"

namespace {

using namespace bench;
using namespace eventloop;

struct Redis {
  std::shared_ptr<ProcessEvent> process;
  std::string port;
};

// Gives what follows `sign` in the line with which the server says that it is listening.
std::string wait_for_line(EventLoop& loop, ProcessEvent& server, const std::string& sign) {
  const auto rest = std::make_shared<std::optional<std::string>>();
  server.on_line([rest, sign](Stream, std::string_view line) {
    const Size at = line.find(sign);
    if (at != line.npos) *rest = line.substr(at + sign.size());
  });
  while (!rest->has_value()) check(loop.step(), "the server ended before it was listening");
  return rest->value();
}

Redis start_ours(EventLoop& loop) {
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const auto server = loop.add<ProcessEvent>(Command{{folder / "../../examples/mini_redis", "0"}});
  return {server, wait_for_line(loop, *server, "listening on 127.0.0.1 ")};
}

// redis-server cannot choose a port. A socket that is bound, but does not listen, keeps one for it.
Redis start_real(EventLoop& loop) {
  const Fd placeholder{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  const int on = 1;
  ::setsockopt(placeholder.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  const std::string port = std::to_string(bind_to_a_free_port(placeholder.get()));
  const auto server = loop.add<ProcessEvent>(
      Command{{"redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""}});
  wait_for_line(loop, *server, "Ready to accept connections");
  return {server, port};
}

std::string run_client(EventLoop& loop, const Redis& server, Command client) {
  client.argv.insert(client.argv.begin() + 1, {"-h", "127.0.0.1", "-p", server.port});
  std::optional<ProcessOutput> output;
  loop.add<ProcessEvent>(client, [&](Result<ProcessOutput> run) { output = run.value(); });
  while (!output) loop.step();
  check(output->status.ok(), (client.argv[0] + " failed: " + output->err).c_str());
  return output->out;
}

// In all of its threads.
double cpu_seconds_of(pid_t process) {
  clockid_t clock = 0;
  timespec used{};
  require(::clock_getcpuclockid(process, &clock) == 0 && ::clock_gettime(clock, &used) == 0);
  return seconds(std::chrono::seconds{used.tv_sec} + std::chrono::nanoseconds{used.tv_nsec});
}

// redis-benchmark waits for every reply, and fails at one that is an error. It does not look at
// the others, so redis-cli then asks for the value.
template <Redis (*start)(EventLoop&), Size pipeline>
Size set_and_get(Size requests) {
  constexpr Size value_size = 3;
  EventLoop loop;
  const Redis server = start(loop);
  const pid_t pid = server.process->pid();
  const double cpu_before = cpu_seconds_of(pid);
  start_stopwatch();
  run_client(loop, server,
             {{"redis-benchmark", "-q", "-t", "set,get", "-n", std::to_string(requests / 2), "-P",
               std::to_string(pipeline), "-d", std::to_string(value_size)}});
  stop_stopwatch();
  cpu_taken = cpu_seconds_of(pid) - cpu_before;
  servers_peak_mb = peak_mb(std::to_string(pid));
  const std::string value = run_client(loop, server, {{"redis-cli", "GET", "key:__rand_int__"}});
  check(value.size() == value_size + 1, "the server does not have the value that was set");
  server.process->stop();
  loop.run();
  return requests;
}

const Register ours{
    "ours", {{"redis_1", set_and_get<start_ours, 1>}, {"redis_32", set_and_get<start_ours, 32>}}};
const Register real{
    "redis", {{"redis_1", set_and_get<start_real, 1>}, {"redis_32", set_and_get<start_real, 32>}}};

}  // namespace
