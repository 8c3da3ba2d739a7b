// A result comes back from a std::thread as a custom Event. Another thread may not touch the loop,
// not even to call wake(). So it writes to an eventfd, a counter that the loop can wait on.

#include <sys/eventfd.h>

#include <atomic>
#include <functional>
#include <future>
#include <iostream>
#include <thread>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

template <class T>
class InThread : public Event {
 public:
  // Nothing can stop a thread from outside, so `work` should look at `cancelled` often.
  InThread(std::function<T(const std::atomic<bool>& cancelled)> work,
           std::function<void(T)> callback)
      : work_(std::move(work)), callback_(std::move(callback)) {}

 private:
  Next start() override {
    if (!finished_.is_open()) throw std::system_error(errno, std::generic_category(), "eventfd");
    thread_ = std::thread{[this] {
      work_(cancelled_);  // Leaves its value, or its exception, in result_.
      ::eventfd_write(finished_.get(), 1);
    }};
    return Next::when_readable(finished_);
  }

  Next tick() override {
    const bool ready = result_.wait_for(0s) == std::future_status::ready;
    return ready ? Next::done() : Next::when_readable(finished_);
  }

  // Back on the loop's thread. If the work threw, so does get(), and that leaves through run().
  void trigger() override { callback_(result_.get()); }

  void cleanup() noexcept override {
    cancelled_ = true;
    if (thread_.joinable()) thread_.join();
    finished_.close();
    callback_ = nullptr;
  }

  std::packaged_task<T(const std::atomic<bool>&)> work_;
  std::future<T> result_ = work_.get_future();
  std::function<void(T)> callback_;
  std::atomic<bool> cancelled_ = false;
  std::thread thread_;
  Fd finished_{::eventfd(0, EFD_CLOEXEC), "its thread's end"};
};

// Stands for any call that blocks, such as a database library's.
int slow_answer(const std::atomic<bool>& cancelled) {
  for (int step = 0; step < 35 && !cancelled; ++step) std::this_thread::sleep_for(10ms);
  return 42;
}

int main() {
  EventLoop loop;
  const auto beat = loop.add<IntervalEvent>(100ms, [] { std::cout << "the loop is free\n"; });
  loop.add<InThread<int>>(slow_answer, [&](int answer) {
    std::cout << "the thread says " << answer << '\n';
    beat->cancel();
  });
  loop.run();
}
