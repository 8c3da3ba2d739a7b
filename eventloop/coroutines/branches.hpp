// Tasks that run side by side, each as a TaskEvent of its own, for all(), race() and within().
// The branches are a local of the coroutine that awaits them, so none can outlive that one.
//
//   Branches branches{1};  // One is to finish.
//   for (Task<int>& task : tasks) branches.add(task);
//   while (!branches.are_decided()) co_await Next::when_woken();
//   co_return tasks[branches.last_to_finish()].take_result();
#pragma once

#include "eventloop/coroutines/task_event.hpp"

namespace eventloop::detail {

class Branches {
 public:
  enum class Kind { SideBySide, TaskAndItsClock };

  explicit Branches(std::size_t to_finish, Kind kind = Kind::SideBySide)
      : kind_(kind), left_to_finish_(to_finish) {}
  Branches(const Branches&) = delete;
  Branches& operator=(const Branches&) = delete;
  ~Branches() { cancel_the_rest(); }

  template <class T>
  void add(Task<T>& task) {
    add(task.frame(), [&task] { task = {}; });
  }

  // Enough have returned, or one has thrown. By then the rest have been cancelled.
  bool are_decided() const { return left_to_finish_ == 0; }
  std::size_t last_to_finish() const { return last_to_finish_; }
  void throw_any_exception() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  class Branch;

  void add(Frame& frame, std::function<void()> destroy_task);
  void cancel_the_rest();

  Kind kind_;
  std::vector<std::shared_ptr<Branch>> branches_;
  std::size_t left_to_finish_;
  std::size_t last_to_finish_ = 0;
  std::exception_ptr error_;
};

}  // namespace eventloop::detail
