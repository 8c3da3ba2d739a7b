// What start() and tick() answer: "done", or when it is worth asking again. This is what lets the
// loop sleep. Waits combine with |, meaning "whichever is first".
//
//   Next tick() override {
//     if (reply_is_complete()) return Next::done();
//     return Next::when_readable(socket_) | Next::at(give_up_time_);
//   }
#pragma once

#include <algorithm>
#include <forward_list>
#include <stdexcept>

#include "eventloop/core/clock.hpp"
#include "eventloop/core/fd.hpp"

namespace eventloop {
namespace detail {

enum class Direction { Read, Write };

struct FdWait {
  Fd* fd;  // Not to be used once the loop has taken this answer: the Fd may move or close.
  int number;
  Direction direction;
};

// A forward_list is one pointer wide, so the many events that wait on no descriptor stay small.
using FdWaits = std::forward_list<FdWait>;

class Trace;

}  // namespace detail

class [[nodiscard]] Next {
 public:
  static Next done() { return Next{Kind::Done}; }
  static Next again() { return Next{Kind::Again}; }  // In the next pass.
  static Next at(TimePoint deadline) { return Next{Kind::Wait, deadline}; }
  static Next when_woken() { return Next{Kind::Wait}; }  // By Event::wake().

  // "Ready" includes closed by the other side, and failed. A disk file is always ready.
  static Next when_readable(Fd& fd) { return Next{fd, detail::Direction::Read}; }
  static Next when_writable(Fd& fd) { return Next{fd, detail::Direction::Write}; }

  bool is_done() const { return kind_ == Kind::Done; }

  Next& operator|=(Next other) {
    kind_ = std::min(kind_, other.kind_);
    deadline_ = std::min(deadline_, other.deadline_);
    fds_.splice_after(fds_.before_begin(), other.fds_);
    return *this;
  }

  friend Next operator|(Next left, Next right) { return std::move(left |= std::move(right)); }

 private:
  friend class EventLoop;
  friend class detail::Trace;
  enum class Kind { Done, Again, Wait };  // Soonest first.

  explicit Next(Kind kind, TimePoint deadline = detail::never) : kind_(kind), deadline_(deadline) {}

  Next(Fd& fd, detail::Direction direction) : fds_{{&fd, fd.get(), direction}} {
    if (fd.is_open()) return;
    throw std::logic_error("cannot wait on a closed Fd: open it first, or answer Next::done()");
  }

  Kind kind_ = Kind::Wait;
  TimePoint deadline_ = detail::never;
  detail::FdWaits fds_;
};

}  // namespace eventloop
