// What start() and tick() answer: "done", or when it is worth asking again. This is what lets the
// loop sleep. Waits combine with |, meaning "whichever is first".
//
//   Next tick() override {
//     if (reply_is_complete()) return Next::done();
//     return Next::when_readable(socket_) | Next::at(give_up_time_);
//   }
#pragma once

#include <vector>

#include "eventloop/core/fd.hpp"
#include "eventloop/core/mistakes.hpp"
#include "eventloop/support/time.hpp"

namespace eventloop {

class [[nodiscard]] Next {
 public:
  static Next done() { return Next{Kind::Done}; }
  static Next again() { return Next{Kind::Again}; }  // In the next pass.
  static Next at(TimePoint deadline) { return Next{Kind::Wait, deadline}; }
  static Next when_woken() { return Next{Kind::Wait}; }  // By Event::wake().

  // "Ready" includes closed by the other side, and failed. A disk file is always ready.
  static Next when_readable(Fd& fd) { return Next{fd, Direction::Read}; }
  static Next when_writable(Fd& fd) { return Next{fd, Direction::Write}; }

  Next& operator|=(const Next& other);

  // What the loop reads from an answer.
  enum class Direction { Read, Write };

  struct Descriptor {
    int number;
    Direction direction;
    const char* name;
    std::weak_ptr<Fd::Link> link;  // Not the Fd itself, which may move or go before the loop looks.
  };

  bool is_done() const { return kind_ == Kind::Done; }
  bool is_wait() const { return kind_ == Kind::Wait; }  // Neither done() nor again().
  TimePoint deadline() const { return deadline_; }      // TimePoint::max() for none.
  const std::vector<Descriptor>& descriptors() const { return descriptors_; }

  // These two only turn a mistake, such as when_readable(0), into advice.
  static Next when_readable(detail::NotAnFd auto&& wrong) { detail::cannot_wait_on(wrong); }
  static Next when_writable(detail::NotAnFd auto&& wrong) { detail::cannot_wait_on(wrong); }

 private:
  enum class Kind { Done, Again, Wait };

  explicit Next(Kind kind, TimePoint deadline = detail::never) : kind_(kind), deadline_(deadline) {}
  Next(Fd& fd, Direction direction);

  Kind kind_ = Kind::Wait;
  TimePoint deadline_ = detail::never;
  std::vector<Descriptor> descriptors_;
};

Next operator|(Next left, const Next& right);

}  // namespace eventloop
