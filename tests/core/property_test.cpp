// Events that add, wake, cancel, throw and nest at random, checked against a model of rules 1 to 4.

#include <deque>
#include <random>

#include "tests/support/test.hpp"

namespace {

struct Thrown : std::exception {};

class World {
 public:
  World(std::mt19937& random, int depth) : random_(random), depth_(depth) {}

  void run() {
    for (int i = 0; i < 5; ++i) add();
    for (int pass = 0; pass < 30; ++pass) step();
    closing_ = true;
    loop_.reset();
    for (const Model& model : models_) {
      EXPECT_EQ(model.cleanups, 1) << "rule 3";
      EXPECT_TRUE(model.event.expired()) << "rule 3";
    }
  }

 private:
  struct Model {
    std::weak_ptr<Probe> event{};
    bool active = true;
    bool said_done = false;
    int cleanups = 0;
  };

  bool one_in(unsigned n) { return random_() % n == 0; }

  void step() {
    turns_left_ = ready_.size();
    try {
      loop_->step(0s);
      EXPECT_EQ(turns_left_, 0U) << "rule 2: everything that was ready had its turn";
      EXPECT_FALSE(throwing_) << "rule 4: an exception leaves the loop";
    } catch (const Thrown&) {
      throwing_ = false;
    }
  }

  void add() {
    Model& model = models_.emplace_back();
    const Steps steps{.start = [this, &model](Event&) { return start(model); },
                      .tick = [this, &model](Event&) { return tick(model); },
                      .trigger = [this, &model] { trigger(model); },
                      .cleanup = [this, &model] { cleanup(model); }};
    try {
      model.event = loop_->add<Probe>(steps);
    } catch (const Thrown&) {
      EXPECT_EQ(model.cleanups, 1) << "rule 4: cleaned up when add() throws";
      throwing_ = false;
    }
  }

  Next start(Model& model) {
    if (one_in(10)) fail(model);
    if (one_in(3)) return Next::when_woken();
    expect_ready(model);
    return one_in(2) ? Next::again() : Next::done();
  }

  Next tick(Model& model) {
    EXPECT_TRUE(model.active) << "rule 3";
    take_turn(model);
    act(model);
    model.said_done = one_in(3);
    if (model.said_done) return Next::done();
    if (one_in(2)) return Next::when_woken();
    expect_ready(model);
    return Next::again();
  }

  void trigger(Model& model) {
    EXPECT_TRUE(model.active && model.said_done) << "rule 3";
    model.active = false;
    act(model);
  }

  void cleanup(Model& model) {
    ++model.cleanups;
    if (closing_) return;
    EXPECT_FALSE(model.active) << "rule 3";
    if (!throwing_ && !model.said_done) take_turn(model);  // It was cancelled.
    std::erase(ready_, &model);
  }

  void take_turn(Model& model) {
    ASSERT_FALSE(in_callback_) << "rule 1";
    ASSERT_GT(turns_left_--, 0U) << "rule 2: what is woken meanwhile waits";
    ASSERT_EQ(ready_.front(), &model) << "rule 2: in the order woken";
    ready_.pop_front();
  }

  void expect_ready(Model& model) {
    if (std::count(ready_.begin(), ready_.end(), &model) == 0) ready_.push_back(&model);
  }

  void act(Model& self) {
    in_callback_ = true;
    while (!one_in(4)) meddle_with(one_in(4) ? self : models_[random_() % models_.size()]);
    if (one_in(2) && models_.size() < 200) add();
    if (depth_ < 2 && one_in(60)) World{random_, depth_ + 1}.run();
    EXPECT_EQ(&EventLoop::current(), &*loop_);
    in_callback_ = false;
    if (one_in(15)) fail(self);
  }

  void meddle_with(Model& model) {
    const std::shared_ptr<Probe> event = model.event.lock();
    ASSERT_EQ(event == nullptr, model.cleanups > 0) << "rule 3";
    if (event == nullptr) return;
    if (model.active) expect_ready(model);
    if (one_in(5)) {
      event->cancel();
      model.active = false;
    }
    event->wake();
    EXPECT_EQ(event->active(), model.active) << "rule 3";
  }

  [[noreturn]] void fail(Model& model) {
    model.active = false;
    throwing_ = true;
    throw Thrown{};
  }

  std::mt19937& random_;
  int depth_;
  std::deque<Model> models_;
  std::deque<Model*> ready_;
  std::size_t turns_left_ = 0;
  bool in_callback_ = false;
  bool throwing_ = false;
  bool closing_ = false;
  std::optional<EventLoop> loop_{std::in_place};
};

TEST(Property, RandomEventsKeepRulesOneToSeven) {
  for (unsigned seed = 1; seed <= 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937 random{seed};
    World{random, 0}.run();
  }
}

}  // namespace
