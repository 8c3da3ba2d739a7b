#include "eventloop/coroutines/waits.hpp"

#include "eventloop/core/event_loop.hpp"
#include "eventloop/coroutines/task_event.hpp"
#include "eventloop/events/read_file_event.hpp"
#include "eventloop/net/connect_event.hpp"

namespace eventloop {
namespace {

// An event of type E whose callback notes a Result<T> and resumes the task. It is a local of the
// coroutine, so when that is cancelled, this destructor cancels the event.
template <class E, class T>
class Awaited {
 public:
  template <class... Args>
  explicit Awaited(Args... args) {
    TaskEvent& task = TaskEvent::current();
    event_ = add<E>(std::move(args)..., [this, &task](Result<T> result) {
      result_ = std::move(result);
      task.resume_soon();
    });
    event_->keep_loop_alive(task.keeps_loop_alive());
  }
  Awaited(const Awaited&) = delete;
  Awaited& operator=(const Awaited&) = delete;
  ~Awaited() {
    if constexpr (std::is_same_v<E, ProcessEvent>) event_->cancel_now();
    event_->cancel();
  }

  bool has_ended() const { return result_.has_value(); }
  T take_value() { return std::move(std::exchange(result_, {})->value()); }  // Or throws its error.

 private:
  std::shared_ptr<E> event_;
  std::optional<Result<T>> result_;
};

}  // namespace

// `while`, here and below, because a tick may come early.
Task<> sleep_for(Delay delay) {
  const EventLoop& loop = EventLoop::current();
  const TimePoint deadline = detail::after(loop.now(), delay);
  do {
    co_await Next::at(deadline);
  } while (loop.now() < deadline);
}

Task<std::string> read_file(std::string path) {
  Awaited<ReadFileEvent, std::string> file{std::move(path)};
  while (!file.has_ended()) {
    co_await Next::when_woken();
  }
  co_return file.take_value();
}

Task<ProcessOutput> detail::run_child(Program program) {
  Awaited<ProcessEvent, ProcessOutput> child{std::move(program)};
  while (!child.has_ended()) {
    co_await Next::when_woken();
  }
  co_return child.take_value();
}

Task<Connection> detail::connect_to(Address address, Delay timeout) {
  Awaited<ConnectEvent, Fd> connecting{std::move(address), timeout};
  while (!connecting.has_ended()) {
    co_await Next::when_woken();
  }
  co_return Connection{connecting.take_value()};
}

}  // namespace eventloop
