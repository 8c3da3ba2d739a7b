// Something that takes time. The loop calls start(), then tick() until it answers done, then
// trigger(), then cleanup(). Timers, files and child processes are all written like this one:
//
//   class Countdown : public Event {
//     Next tick() override { return --left_ == 0 ? Next::done() : Next::at(loop().now() + 1s); }
//     void trigger() override { std::cout << "lift-off\n"; }
//     int left_ = 3;
//   };
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "eventloop/core/alarm.hpp"
#include "eventloop/core/next.hpp"

namespace eventloop {

class EventLoop;
namespace detail {
class WindDown;
}

class Event {
 public:
  //          add()              tick() answers "not yet"
  //   New  -------->  Running  -------------------------->  Waiting
  //                    |   ^                                   |  its deadline, a descriptor,
  //    done, cancelled |   |  its turn in a pass               |  again(), wake() or cancel()
  //    or it threw     |   +--------------------  Ready  <-----+
  //                    v
  //                 Removed
  //
  // Running: the loop is inside its start(), tick() or trigger(). Ready: it is in the loop's queue,
  // which a wake() can bring about even while it runs. Removed: cleanup() has been called.
  enum class Stage : std::uint8_t { New, Running, Waiting, Ready, Removed };

  Event() = default;
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  virtual ~Event();

  // No further callback starts, and cleanup() follows by the next pass. Harmless when it is over.
  void cancel();

  // Tick in the next pass, whatever it waits for.
  void wake();

  // Added, and neither done nor cancelled.
  bool active() const { return active_; }

  // False makes it a background event: one that run() does not wait for.
  void keep_loop_alive(bool keep);

  // Its name in the trace and in pending(), such as "read README.md". By default, the class's name.
  virtual std::string describe() const;

  // For looking on, as the trace does. The first event that is added to a loop is number 1.
  Stage current_stage() const { return stage_; }
  std::uint64_t serial_number() const { return number_; }
  bool keeps_loop_alive() const { return keeps_loop_alive_; }

 protected:
  // Called by add(): begin the work, but run no callback. Here done() counts as again().
  virtual Next start() { return Next::again(); }

  // Do a bounded piece of work. A tick may come early, so check that the wait is really over.
  virtual Next tick() = 0;

  // Hand the result to the callback.
  virtual void trigger() {}

  // Let go of descriptors, children and callbacks. Runs exactly once, however the event ends.
  virtual void cleanup() noexcept {}

  // The steps of EventLoop::wind_down(), which a first reading can skip. They run no callback.
  //
  // Finish what has been begun, and begin nothing new. To go on without being waited for, call
  // keep_loop_alive(false): then close_last() comes when the others have ended, and cancel() after.
  virtual void wind_down() { cancel(); }
  virtual void close_last() {}

  // The grace is up: end in the next tick, and tell the callback. True if work is lost by that.
  // A cancelled event has no callback to tell, so run() throws an error that names it.
  virtual bool cut_off();

  // From start() to the end of cleanup().
  EventLoop& loop() const;

 private:
  // The rest is the loop's record of this event. Keeping it here saves a look-up at every step.
  friend class EventLoop;
  friend class detail::WindDown;

  EventLoop* loop_ = nullptr;  // Null when it is in none.
  std::uint64_t number_ = 0;
  detail::Alarm alarm_{this};
  std::uint32_t index_ = 0;  // Its place in the loop's list.
  Stage stage_ = Stage::New;
  bool active_ = false;
  bool keeps_loop_alive_ = true;
  bool is_winding_down_ = false;
};

}  // namespace eventloop
