#include "eventloop/core/next.hpp"

#include <algorithm>

namespace eventloop {

Next::Next(Fd& fd, Direction direction) {
  if (!fd.is_open()) detail::Mistakes::fd_is_closed();
  if (!fd.link_) fd.link_ = std::make_shared<Fd::Link>();
  descriptors_.push_back({fd.get(), direction, fd.name(), fd.link_});
}

// Whichever is first: done() comes before again(), and that before any wait.
Next& Next::operator|=(const Next& other) {
  if (other.is_done() || is_wait()) kind_ = other.kind_;
  deadline_ = std::min(deadline_, other.deadline_);
  descriptors_.insert(descriptors_.end(), other.descriptors_.begin(), other.descriptors_.end());
  return *this;
}

Next operator|(Next left, const Next& right) {
  left |= right;
  return left;
}

}  // namespace eventloop
