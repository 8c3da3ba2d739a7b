#include "eventloop/beanstalk/answers.hpp"

#include "eventloop/core/event_loop.hpp"

namespace eventloop::beanstalk {

// Callbacks run in an event of their own. An exception ends the event that it comes from, and if
// that were the client, every other call would go unanswered.
class Answers::Runner : public Event {
 public:
  explicit Runner(Answers& answers) : answers_(answers) { keep_loop_alive(false); }
  std::string describe() const override { return "beanstalk callbacks"; }

 private:
  Next start() override {
    wake();  // Unlike again(), this takes no virtual time.
    return Next::when_woken();
  }

  Next tick() override { return Next::done(); }

  void trigger() override {
    Event& client = answers_.client_;
    client.wake();  // To send what they ask for, or to see to the rest if one throws.
    for (std::size_t count = answers_.ready_.size(); count > 0 && client.active(); --count) {
      const std::function<void()> callback = std::move(answers_.ready_.front());
      answers_.ready_.pop_front();
      --answers_.owed_;
      callback();
    }
  }

  Answers& answers_;
};

void Answers::promise() {
  ++owed_;
  client_.keep_loop_alive(true);
  client_.wake();
}

void Answers::run_in_next_pass() {
  if (are_ready() && !(runner_ && runner_->active())) runner_ = add<Runner>(*this);
}

void Answers::drop_all() {
  if (runner_) runner_->cancel();
  ready_.clear();
  owed_ = 0;
}

}  // namespace eventloop::beanstalk
