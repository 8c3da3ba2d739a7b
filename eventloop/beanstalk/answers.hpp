// A client's callbacks, put aside with their results and run from one place. They call back into
// the client, which must not happen while it is half-way through a reply.
//
//   answers.promise();                  // A call has been made.
//   answers.give<JobId>(callback, 17);  // Its reply has come.
//   answers.run_in_next_pass();
#pragma once

#include <deque>

#include "eventloop/beanstalk/types.hpp"
#include "eventloop/core/event.hpp"
#include "eventloop/support/callback.hpp"

namespace eventloop::beanstalk {

class Answers {
 public:
  explicit Answers(Event& client) : client_(client) {}

  void promise();  // Wakes the client, which then keeps the loop alive.

  template <class T>
  void give(Callback<T> callback, Result<T> result) {
    ready_.emplace_back([callback = std::move(callback), result = std::move(result)]() mutable {
      detail::deliver(callback, std::move(result));
    });
  }

  void run_in_next_pass();
  void drop_all();

  std::size_t owed() const { return owed_; }  // Promised, and not yet run.
  bool are_ready() const { return !ready_.empty(); }

 private:
  class Runner;

  Event& client_;
  std::deque<std::function<void()>> ready_;
  std::size_t owed_ = 0;
  std::shared_ptr<Event> runner_;
};

}  // namespace eventloop::beanstalk
