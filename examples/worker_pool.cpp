// Four long-lived child processes answer jobs, each over its own socket: a line in, a line out.
// One that crashes or takes too long costs only the job in its hands, and is replaced.

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <deque>
#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

// In the child, which has a loop of its own. It ends when the parent closes the socket.
void serve(Fd socket) {
  EventLoop loop;
  const auto parent = loop.add<StreamEvent>(std::move(socket));
  parent->on_line([&](std::string_view job) {
    if (job == "crash") std::raise(SIGKILL);
    if (job == "hang") ::pause();
    const int number = std::stoi(std::string{job});
    parent->write(std::to_string(number * number) + '\n');
  });
  loop.run();
}

// In the parent: one place in the pool, and the child that fills it now.
class Seat {
 public:
  explicit Seat(std::deque<std::string>& jobs) : jobs_(jobs) {}

  void start_child() {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) < 0) {
      throw std::system_error(errno, std::generic_category(), "socketpair");
    }
    Fd ours{ends[0], "its answer"};
    Fd theirs{ends[1]};
    child_ = add<ProcessEvent>(Fork{[&] { serve(std::move(theirs)); }}.share(theirs),
                               [this](Result<ProcessOutput> end) { child_ended(end.value()); });
    // A broken socket means that the child has died, and child_ended() will say how.
    socket_ = add<StreamEvent>(std::move(ours), [](Result<void>) {});
    socket_->on_line([this](std::string_view answer) {
      std::cout << *job_ << " squared is " << answer << '\n';
      job_.reset();
      if (!child_->stopping()) take_a_job();  // The answer may have come just after the timeout.
    });
    take_a_job();
  }

 private:
  void take_a_job() {
    child_->stop_after(2s);
    if (jobs_.empty()) return socket_->close();
    job_ = jobs_.front();
    jobs_.pop_front();
    socket_->write(*job_ + '\n');
  }

  void child_ended(const ProcessOutput& end) {
    socket_->cancel();
    const std::string cause = end.timed_out ? "timed out" : to_string(end.status);
    if (job_) std::cout << *job_ << " failed: " << cause << '\n';
    job_.reset();
    if (!jobs_.empty()) start_child();
  }

  std::deque<std::string>& jobs_;
  std::optional<std::string> job_;
  std::shared_ptr<ProcessEvent> child_;
  std::shared_ptr<StreamEvent> socket_;
};

int main() {
  // Four that fail are enough to end all of the first children, so the rest need new ones.
  std::deque<std::string> jobs{"1", "2", "crash", "hang", "3", "crash", "crash", "4", "5", "6"};
  std::vector<Seat> pool(4, Seat{jobs});
  EventLoop loop;
  loop.run([&] {
    for (Seat& seat : pool) seat.start_child();
  });
}
