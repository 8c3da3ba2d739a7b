// What every built-in event does with its callback, from first to last.
//
//   MyEvent(Callback callback) : callback_(required(std::move(callback))) {}  // If it needs one.
//   void trigger() override { deliver(callback_, std::move(result_)); }       // If it may not.
//   void cleanup() noexcept override { release(buffer_); callback_ = nullptr; }
#pragma once

#include <functional>
#include <stdexcept>

#include "eventloop/support/result.hpp"

namespace eventloop::detail {

// Refuses an empty callback where it is given, and not later, when it is due.
template <class Signature>
std::function<Signature> required(std::function<Signature>&& callback) {
  if (!callback) throw std::invalid_argument("the callback is empty: pass a function or a lambda");
  return std::move(callback);
}

// An error that nobody asked to hear is thrown, and so leaves through run().
template <class T>
void deliver(const std::function<void(Result<T>)>& callback, Result<T>&& result) {
  if (callback) return callback(std::move(result));
  if (!result) throw std::system_error(result.error());
}

// A callback may replace itself. So it runs from a local, or it would be destroyed in mid-call.
template <class Function, class... Args>
void call_replaceable(Function& callback, Args... args) {
  Function running = std::exchange(callback, nullptr);
  if (running) running(args...);
  if (!callback) callback = std::move(running);
}

// Empties a buffer and frees its memory, which assigning an empty one would not. The pointer from
// add() may be kept for ever, so cleanup() cannot leave this to the destructor.
template <class Buffer>
void release(Buffer& buffer) noexcept {
  const Buffer dropped = std::exchange(buffer, {});
}

}  // namespace eventloop::detail
