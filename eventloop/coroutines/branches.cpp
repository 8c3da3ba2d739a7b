#include "eventloop/coroutines/branches.hpp"

#include "eventloop/core/event_loop.hpp"

namespace eventloop::detail {

class Branches::Branch : public TaskEvent {
 public:
  Branch(Branches& all, Frame& frame, std::function<void()> destroy_task)
      : TaskEvent(TaskEvent::current()),
        all_(all),
        index_(all.branches_.size()),
        frame_(frame),
        destroy_task_(std::move(destroy_task)) {
    has_siblings_ = all.kind_ == Kind::SideBySide;
    begin(frame);
  }

  // At once, and not in cleanup(): a loser's child and socket are gone before the parent goes on.
  void cancel_unless_finished() {
    if (!destroy_task_) return;
    cancel();
    forget_frames();
    std::exchange(destroy_task_, nullptr)();
  }

 private:
  void on_return() override {
    destroy_task_ = nullptr;  // It holds the result.
    all_.last_to_finish_ = index_;
    all_.error_ = frame_.error;
    all_.left_to_finish_ = frame_.error ? 0 : all_.left_to_finish_ - 1;
    if (!all_.are_decided()) return;
    all_.cancel_the_rest();
    resume_parent();
  }

  void trigger() override {}  // Its parent takes its result ...
  bool cut_off() override {   // ... and answers for it.
    TaskEvent::cut_off();
    return false;
  }

  Branches& all_;
  std::size_t index_;
  Frame& frame_;
  std::function<void()> destroy_task_;
};

void Branches::add(Frame& frame, std::function<void()> destroy_task) {
  branches_.push_back(eventloop::add<Branch>(*this, frame, std::move(destroy_task)));
}

void Branches::cancel_the_rest() {
  for (const std::shared_ptr<Branch>& branch : branches_) branch->cancel_unless_finished();
}

}  // namespace eventloop::detail
