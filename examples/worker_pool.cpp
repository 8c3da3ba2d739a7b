// Four long-lived child processes answer jobs, each over its own socket: a line in, a line out.
// One that crashes or takes too long costs only the job in its hands, and is replaced.

#include <unistd.h>

#include <deque>
#include <iostream>

#include <eventloop/coroutines/coroutines.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

// Four that fail are enough to end all of the first children, so the rest need new ones.
std::deque<std::string> jobs{"1", "2", "crash", "hang", "3", "crash", "crash", "4", "5", "6"};

// In a child, which has a loop of its own.
Task<> work(Connection parent) {
  while (const auto job = co_await parent.read_line()) {
    if (job == "crash") std::raise(SIGKILL);
    if (job == "hang") ::pause();
    const int number = std::stoi(*job);
    co_await parent.write(std::to_string(number * number) + '\n');
  }
}

// These two race. Each gives what has become of the job in hand, if there is one.
Task<std::string> run_worker(Fd socket) {
  Fork child{
      [&] { EventLoop{}.run([&] { add<TaskEvent>(work(Connection{std::move(socket)})); }); }};
  co_return to_string((co_await run_child(child.share(socket))).status);
}

Task<std::string> feed_worker(Connection worker, std::optional<std::string>& job) {
  while (!jobs.empty()) {
    job = jobs.front();
    jobs.pop_front();
    co_await worker.write(*job + '\n');
    const auto answer = co_await within(2s, worker.read_line());
    if (!answer) co_return "timed out";
    std::cout << *job << " squared is " << answer->value() << '\n';
    job.reset();
  }
  co_return "";
}

// One place in the pool. The loser of the race is cancelled, which kills a child that is left.
Task<> keep_a_worker() {
  while (!jobs.empty()) {
    auto [ours, theirs] = make_socket_pair();
    std::optional<std::string> job;
    const std::string cause =
        co_await race(run_worker(std::move(theirs)), feed_worker(Connection{std::move(ours)}, job));
    if (job) std::cout << *job << " failed: " << cause << '\n';
  }
}

int main() {
  EventLoop loop;
  for (int i = 0; i < 4; ++i) loop.add<TaskEvent>(keep_a_worker());
  loop.run();
}
